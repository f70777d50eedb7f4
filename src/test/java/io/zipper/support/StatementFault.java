package io.zipper.support;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.turbo.TurboFilter;
import ch.qos.logback.core.spi.FilterReply;
import io.zipper.problem.Code;
import io.zipper.sql.Session;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import org.slf4j.Marker;

/**
 * Fails a run just after one of its SQL statements has taken effect, the commit included. It hooks
 * the line that a session logs for each statement, so the service needs no hook of its own.
 */
public final class StatementFault extends TurboFilter implements AutoCloseable {
  private final AtomicInteger statementsLeft;

  public StatementFault(int afterStatements) {
    statementsLeft = new AtomicInteger(afterStatements);
    start();
    ((LoggerContext) LoggerFactory.getILoggerFactory()).addTurboFilter(this);
  }

  public boolean hasStruck() {
    return statementsLeft.get() <= 0;
  }

  @Override
  public FilterReply decide(
      Marker marker,
      ch.qos.logback.classic.Logger logger,
      Level level,
      String format,
      Object[] arguments,
      Throwable cause) {
    if (logger.getName().equals(Session.class.getName())
        && MDC.get("run") != null
        && statementsLeft.decrementAndGet() == 0) {
      throw Code.WAREHOUSE_FAILED.because("An injected fault.");
    }
    return FilterReply.NEUTRAL;
  }

  @Override
  public void close() {
    ((LoggerContext) LoggerFactory.getILoggerFactory()).getTurboFilterList().remove(this);
  }
}
