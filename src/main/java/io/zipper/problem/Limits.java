package io.zipper.problem;

/** The sizes past which input is refused. Each is far above real use. */
public final class Limits {
  public static final int COLUMNS = 2_000;
  public static final int PAGE_ROWS = 10_000;
  public static final int CELL_BYTES = 16 << 20;
  public static final int ROW_BYTES = 32 << 20;
  public static final int DEFINITION_BYTES = 1 << 20;
  public static final int STATEMENT_BYTES = 1 << 20;

  /** The most dates that one catch-up or import marks as loaded. */
  public static final int DATES_PER_RUN = 100_000;

  private Limits() {}

  public static void checkColumns(int count) {
    if (count > COLUMNS) {
      throw Code.TOO_LARGE.because(
          "The data has over %d columns. Split the table, or leave out columns."
              .formatted(COLUMNS));
    }
  }

  public static int checkPageSize(int rows) {
    if (rows < 1 || rows > PAGE_ROWS) {
      throw Code.BAD_REQUEST.because(
          "limit must be from 1 to %d. For more rows, follow 'next', or ask for a format."
              .formatted(PAGE_ROWS));
    }
    return rows;
  }

  /** The refusal of a cell or row that is past its limit. */
  public static Problem tooLong(String where) {
    return Code.TOO_LARGE.because(
        ("%s is too long: a cell may hold %d MiB and a row %d MiB. Look for a quote that is never"
                + " closed, or leave the column out.")
            .formatted(where, CELL_BYTES >> 20, ROW_BYTES >> 20));
  }
}
