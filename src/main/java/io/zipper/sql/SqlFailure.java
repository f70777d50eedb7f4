package io.zipper.sql;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import java.sql.SQLException;

/** An engine refused or failed a statement. */
public final class SqlFailure extends RuntimeException implements Problem.Explained {
  private static final long serialVersionUID = 1L;
  private static final int LONGEST_REASON = 400;

  public SqlFailure(SQLException cause) {
    super(cause.getMessage(), cause);
  }

  /** The first line of the engine's message. The rest repeats the statement or a stack. */
  public String reason() {
    String line = String.valueOf(getMessage()).lines().findFirst().orElse("");
    return line.length() > LONGEST_REASON ? line.substring(0, LONGEST_REASON) + "…" : line;
  }

  @Override
  public Problem problem() {
    String remedy =
        reason().startsWith("Out of Memory Error")
            ? "Raise zipper.duckdb.memory-limit or .spill-limit, or lower zipper.runs.concurrent"
                + " and zipper.queries.concurrent"
            : "Check /actuator/health, then retry";
    return Code.WAREHOUSE_FAILED.because(
        "The warehouse failed, and nothing was changed: %s. %s.".formatted(reason(), remedy), this);
  }
}
