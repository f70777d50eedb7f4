package io.zipper.warehouse.hive;

import com.zaxxer.hikari.SQLExceptionOverride;
import java.sql.SQLException;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Tells the pool when a connection is lost. Hive gives a failed job the same SQL state, so only the
 * cause shows it.
 */
record BrokenTransport(Runnable onLoss) implements SQLExceptionOverride {
  @java.lang.Override
  public SQLExceptionOverride.Override adjudicate(SQLException failure) {
    if (Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
        .noneMatch(cause -> cause.getClass().getSimpleName().equals("TTransportException"))) {
      return SQLExceptionOverride.Override.DO_NOT_EVICT;
    }
    onLoss.run();
    return SQLExceptionOverride.Override.MUST_EVICT;
  }
}
