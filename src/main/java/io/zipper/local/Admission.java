package io.zipper.local;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.sql.Cancellation;
import io.zipper.sql.SqlFailure;
import java.util.HashSet;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Who may use the local engine's memory, which all its work shares. A query may fail for memory,
 * but a write must not fail because of other work, so it can have the queries stopped and the other
 * writes waited for.
 */
public final class Admission {
  private static final long POLL_MILLIS = 50;

  private final Set<Cancellation> queries = new HashSet<>();
  private int writes;
  private int wantingAll;

  /** Leave to work, until it is closed. */
  public interface Place extends AutoCloseable {
    @Override
    void close();
  }

  public synchronized Place forQuery(Cancellation query) {
    await(query, () -> wantingAll == 0);
    queries.add(query);
    return () -> leave(() -> queries.remove(query));
  }

  /**
   * A write that is to be alone stops the queries, and holds up all other work until it has ended.
   */
  public synchronized Place forWrite(Cancellation write, boolean alone) {
    int wanted = alone ? 1 : 0;
    wantingAll += wanted;
    try {
      if (alone) {
        stopQueries("A load needed its memory");
      }
      await(write, () -> alone ? writes == 0 && queries.isEmpty() : wantingAll == 0);
    } catch (RuntimeException e) {
      leave(() -> wantingAll -= wanted);
      throw e;
    }
    writes++;
    return () ->
        leave(() -> {
          writes--;
          wantingAll -= wanted;
        });
  }

  /** Does a write that may be repeated, and does it again alone if memory was short. */
  public <T> T withMemory(Cancellation write, Supplier<T> work) {
    try (Place _ = forWrite(write, false)) {
      return work.get();
    } catch (RuntimeException e) {
      if (!SqlFailure.lackedMemory(e)) {
        throw e;
      }
    }
    try (Place _ = forWrite(write, true)) {
      return work.get();
    }
  }

  synchronized void stopQueries(String because) {
    Problem stopped = Code.BUSY.because("The query was stopped. " + because + ". Retry it.");
    queries.forEach(query -> query.cancel(stopped));
  }

  private synchronized void leave(Runnable change) {
    change.run();
    notifyAll();
  }

  private synchronized void await(Cancellation work, BooleanSupplier isTime) {
    try {
      while (!isTime.getAsBoolean()) {
        work.check();
        wait(POLL_MILLIS);
      }
    } catch (InterruptedException e) {
      throw Problem.stopping(e);
    }
  }
}
