package io.zipper.table;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * A place between two transactions in a source's log.
 *
 * @param log tells this log from any other: a MySQL server, or a PostgreSQL cluster. It is empty
 *     while only the GTIDs say where the place is.
 * @param file the binlog's; empty on PostgreSQL
 * @param fileCreated tells the file from a later one of its name; zero if it is not known
 * @param gtids those of all transactions so far; empty if the server has none
 * @param prepared where the oldest XA transaction begins that was still waiting for its commit
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record LogPosition(
    String log,
    String file,
    long offset,
    long fileCreated,
    String gtids,
    @Nullable LogPosition prepared) {

  public static LogPosition ofLsn(String log, long lsn) {
    return new LogPosition(log, "", lsn, 0, "", null);
  }

  /** Where a reader must start, to miss nothing that is committed after this place. */
  public LogPosition restart() {
    return prepared == null ? this : prepared;
  }

  /** As the source itself spells it. */
  @Override
  public String toString() {
    if (log.isEmpty()) {
      return gtids;
    }
    return file.isEmpty()
        ? "%X/%X".formatted(offset >>> Integer.SIZE, (int) offset)
        : file + ":" + offset;
  }
}
