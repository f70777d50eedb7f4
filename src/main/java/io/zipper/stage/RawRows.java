package io.zipper.stage;

import io.zipper.sql.Session;
import io.zipper.sql.SqlFailure;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Rows as a source gives them, before any check.
 *
 * @param session the engine that can read them
 * @param given expressions for the batch fields that the source knows better than the definition
 * @param cheapToReread scanning the relation again costs less than copying it
 * @param recovery explains a failed scan by throwing, or gives another way to read the same rows
 */
public record RawRows(
    Session session,
    String relation,
    List<RawColumn> columns,
    Map<String, String> given,
    boolean cheapToReread,
    Function<SqlFailure, RawRows> recovery) {

  public RawRows(Session session, String relation, List<RawColumn> columns) {
    this(
        session,
        relation,
        columns,
        Map.of(),
        false,
        failure -> {
          throw failure;
        });
  }

  /** These rows, giving those fields too. */
  public RawRows giving(Map<String, String> fields) {
    Map<String, String> all = new HashMap<>(given);
    all.putAll(fields);
    return new RawRows(session, relation, columns, all, cheapToReread, recovery);
  }

  public RawRows with(List<RawColumn> otherColumns) {
    return new RawRows(session, relation, otherColumns, given, cheapToReread, recovery);
  }

  public RawRows rereadable() {
    return new RawRows(session, relation, columns, given, true, recovery);
  }

  public RawRows recovering(Function<SqlFailure, RawRows> newRecovery) {
    return new RawRows(session, relation, columns, given, cheapToReread, newRecovery);
  }

  /** The same rows through a change that also applies to any other way of reading them. */
  public RawRows map(UnaryOperator<RawRows> change) {
    return change.apply(this).recovering(failure -> recovery.apply(failure).map(change));
  }
}
