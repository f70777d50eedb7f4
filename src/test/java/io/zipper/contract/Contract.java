package io.zipper.contract;

import io.zipper.support.Api;

/** One part of what every warehouse must do. The tests go through HTTP, and know no engine. */
public interface Contract {
  Api api();
}
