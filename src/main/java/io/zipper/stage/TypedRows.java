package io.zipper.stage;

import static io.zipper.sql.Sql.anyOf;
import static io.zipper.sql.Sql.commas;

import io.zipper.engine.BatchSummary;
import io.zipper.engine.EventPosts;
import io.zipper.engine.Keys;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.progress.Progress;
import io.zipper.sql.Dialect;
import io.zipper.sql.Field;
import io.zipper.sql.Session;
import io.zipper.sql.Sql;
import io.zipper.sql.SqlFailure;
import io.zipper.table.DateRange;
import io.zipper.table.Erasure;
import io.zipper.table.Table;
import io.zipper.warehouse.Layout;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/**
 * Rows with the fields of a batch, whose values all fit and whose keys are whole. A key may still
 * have several rows on one date.
 *
 * @param table the table with the columns that these rows bring
 * @param read the rows that the source had
 */
public record TypedRows(
    Session session, Table table, String relation, long read, BatchSummary summary) {

  /** Rows as one way of typing gave them. */
  private record Attempt(
      Typing typing, String rows, BatchSummary summary, long read, long faults) {}

  /** Types change events, whose order is their own. */
  public static TypedRows ofEvents(Table stored, RawRows raw, DateRange dates, Progress progress) {
    return of(stored, raw, new BatchSpec(BatchSpec.Kind.EVENTS, dates), progress);
  }

  /** The events of one or more posts, which have the same columns, as if they had come in one. */
  public static TypedRows joining(List<TypedRows> posts) {
    TypedRows first = posts.get(0);
    return posts.size() == 1
        ? first
        : first.with(
            EventPosts.joined(
                new Layout(first.table()), posts.stream().map(TypedRows::relation).toList()));
  }

  /** Types the raw rows, and refuses them if one has a bad value or a NULL key. */
  static TypedRows of(Table stored, RawRows raw, BatchSpec spec, Progress progress) {
    try {
      return type(stored, raw, spec, progress);
    } catch (SqlFailure e) {
      return of(stored, raw.after(e), spec, progress);
    }
  }

  private static TypedRows type(Table stored, RawRows raw, BatchSpec spec, Progress progress) {
    Session session = raw.session();
    ColumnMatch match = new ColumnMatch(stored, raw.columns(), spec, progress);
    session.expectColumns(Math.max(raw.columns().size(), match.table().columns().size()));
    List<Field> keys = new Layout(match.table()).keys();
    String faulty = "misfit IS NOT NULL OR " + anyOf(keys, key -> key + " IS NULL");
    BiFunction<Boolean, Map<RawColumn, Spelling>, Attempt> attempt =
        (commonOnly, spellings) ->
            attempt(
                raw,
                new Typing(raw, match, spec, new Conversions(raw, stored, commonOnly, spellings)),
                faulty,
                progress);
    // Machines write events, and planning for every spelling takes longer than typing a post twice.
    boolean commonFirst = spec.kind() == BatchSpec.Kind.EVENTS;
    Attempt checked = attempt.apply(commonFirst, Map.of());
    if (commonFirst && checked.faults() > 0) {
      checked = attempt.apply(false, Map.of());
    }
    if (checked.faults() > 0) {
      Map<RawColumn, Spelling> spellings = checked.typing().conversions().findSpellings();
      checked = spellings.isEmpty() ? checked : attempt.apply(false, spellings);
    }
    Typing typing = checked.typing();
    BatchSummary summary = checked.summary();
    long faults = checked.faults();
    progress.rowsRead(checked.read());
    match.checkComplete(summary.puts(), progress);
    if (faults > 0) {
      throw session.one(
          "SELECT row_no, misfit, misfit_text, %s FROM (%s) b WHERE %s ORDER BY row_no LIMIT 1"
              .formatted(commas(keys, key -> key + " IS NULL"), typing.query(true), faulty),
          row -> fault(row, typing, match.table(), faults));
    }
    return new TypedRows(
            session,
            typing.conversions().notedIn(match.table()),
            checked.rows(),
            checked.read(),
            summary)
        .withoutErased(spec, progress);
  }

  private static Attempt attempt(RawRows raw, Typing typing, String faulty, Progress progress) {
    Session session = raw.session();
    String query = typing.query(false);
    String rows =
        raw.cheapToReread() && typing.conversions().fallible().isEmpty()
            ? "(" + query + ")"
            : session.materialize("typed", query);
    progress.enter(Progress.Phase.CHECKING);
    return session.one(
        "SELECT %s, count(*), %s FROM %s b"
            .formatted(BatchSummary.selectList(session.dialect()), Sql.countIf(faulty), rows),
        row -> new Attempt(typing, rows, BatchSummary.read(row), row.getLong(5), row.getLong(6)));
  }

  private static Problem fault(ResultSet row, Typing typing, Table table, long faults)
      throws SQLException {
    String where = "Data row " + row.getLong(1);
    String others =
        faults > 1 ? " " + (faults - 1) + " more rows have a bad value or a NULL key." : "";
    if (row.getObject(2) == null) {
      int key = 0;
      while (!row.getBoolean(4 + key)) {
        key++;
      }
      return Code.NULL_KEY.because(
          "%s has no value in the key column %s. Fill it in, or remove the row.%s"
              .formatted(where, Problem.quote(table.keys().get(key).name()), others));
    }
    return typing.conversions().refusal(row.getInt(2), row.getLong(1), row.getString(3), others);
  }

  /** Leaves out the rows of keys that were erased on their date or later. */
  private TypedRows withoutErased(BatchSpec spec, Progress progress) {
    Dialect sql = session.dialect();

    List<Erasure> erasures =
        table.erasures().stream()
            .filter(erasure -> !erasure.through().isBefore(spec.span().from()))
            .toList();
    if (erasures.isEmpty()) {
      return this;
    }
    TypedRows kept =
        with("SELECT * FROM " + Keys.notErased(sql, table, erasures, relation, "dt") + " b");
    long leftOut = read - session.count(kept.relation);
    if (leftOut > 0) {
      progress.warn("%d rows were left out, because their keys were erased.".formatted(leftOut));
    }
    return kept;
  }

  /** The rows of a query over these. */
  public TypedRows with(String query) {
    return over(session.materialize("batch", query));
  }

  /** The rows of a relation over these, which is cheap to read again. */
  TypedRows over(String rows) {
    return new TypedRows(session, table, rows, read, BatchSummary.of(session, rows));
  }
}
