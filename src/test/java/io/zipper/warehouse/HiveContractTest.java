package io.zipper.warehouse;

import org.junit.jupiter.api.Tag;

/** Runs with {@code -Phive}. */
@Tag("hive")
class HiveContractTest extends ClusterContract {
  @Override
  String kind() {
    return "hive";
  }
}
