package io.zipper.sql;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import java.sql.SQLException;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** An engine refused or failed a statement. */
public final class SqlFailure extends RuntimeException implements Problem.Explained {
  private static final long serialVersionUID = 1L;
  private static final int LONGEST_REASON = 400;

  private static final Pattern SHORT_OF_MEMORY =
      Pattern.compile(
          "Out of Memory|failed to allocate|could not allocate|failed to pin|database has been"
              + " invalidated");

  private final String said;

  /** Its own message is fit for the log, from which no key could be erased. */
  public SqlFailure(SQLException cause) {
    super(Problem.unquoted(String.valueOf(cause.getMessage())));
    this.said = String.valueOf(cause.getMessage());
  }

  /** All that the engine said, which can quote rows. */
  public String said() {
    return said;
  }

  /** Whether the failure, or a cause of it, is that the embedded engine ran out of memory. */
  public static boolean lackedMemory(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .anyMatch(cause ->
            cause instanceof SqlFailure sql && SHORT_OF_MEMORY.matcher(sql.reason()).find());
  }

  /** The first line of the engine's message. The rest repeats the statement or a stack. */
  public String reason() {
    String line = said.lines().findFirst().orElse("");
    return line.length() > LONGEST_REASON ? line.substring(0, LONGEST_REASON) + "…" : line;
  }

  @Override
  public Problem problem() {
    String remedy =
        lackedMemory(this)
            ? "Raise zipper.duckdb.memory-limit or .spill-limit, or lower zipper.runs.concurrent"
                + " and zipper.queries.concurrent"
            : "Check /actuator/health, then retry";
    return Code.WAREHOUSE_FAILED.because(
        "The warehouse failed, and nothing was changed: %s. %s.".formatted(reason(), remedy), this);
  }
}
