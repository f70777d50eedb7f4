package io.zipper.warehouse;

import org.junit.jupiter.api.Tag;

/** Runs with {@code -Pspark}. */
@Tag("spark")
class SparkContractTest extends ClusterContract {
  @Override
  String kind() {
    return "spark";
  }
}
