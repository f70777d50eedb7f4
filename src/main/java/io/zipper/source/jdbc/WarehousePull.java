package io.zipper.source.jdbc;

import static io.zipper.sql.SqlText.anyOf;
import static io.zipper.sql.SqlText.commas;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.source.TypeNames;
import io.zipper.sql.Dialect;
import io.zipper.sql.Row;
import io.zipper.sql.Session;
import io.zipper.sql.SqlFailure;
import io.zipper.stage.RawColumn;
import io.zipper.stage.RawRows;
import io.zipper.table.BusinessDate;
import io.zipper.table.ColumnType;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table of the warehouse itself, such as an ODS partition. No row passes through the
 * service.
 */
final class WarehousePull implements SourceView {
  // What runs code or opens a file on the server. USING before a parenthesis is a join's.
  private static final Pattern BEYOND_TABLES =
      Pattern.compile(
          "(?i)\\b(?:((try_)?reflect2?|java_method|in_file)\\b|identifier\\s*\\(|using\\b(?!\\s*\\())");

  private final Pull pull;
  private final Session session;
  private final Selection selection;
  private final List<RawColumn> all;
  private @Nullable RawRows whole;

  WarehousePull(Pull pull, Session session) {
    Matcher beyond = BEYOND_TABLES.matcher(requireNonNullElse(pull.source().query(), ""));
    if (beyond.find()) {
      throw Code.SOURCE_QUERY_FAILED.because(
          "The query has %s, which could run code or read files on the server. Remove it, or put the query in a view."
              .formatted(Problem.quote(beyond.group())));
    }
    Dialect sql = session.dialect();
    this.pull = pull;
    this.session = session;
    this.selection = new Selection(pull, sql::quote, (column, wall) -> wall);
    this.all =
        ask(() ->
            session.read(
                selection.probe(List.of()), none -> columns(none.getMetaData(), pull, sql)));
  }

  @Override
  public List<RawColumn> columns() {
    return all.stream().filter(column -> pull.needs(column.name())).toList();
  }

  @Override
  public Optional<String> tableName() {
    return Optional.empty();
  }

  @Override
  public Pulled rows(Pull.@Nullable Window window) {
    if (whole != null) {
      return new Pulled(window == null ? whole : changed(whole, window), Optional.empty());
    }
    RawRows rows = copy(window);
    List<BusinessDate> dates = pull.readDates();
    if (dates.size() == 1) {
      return new Pulled(rows, Optional.empty());
    }
    List<BusinessDate> found =
        session.list(
            "SELECT DISTINCT "
                + session.dialect().text("zipper_dt", pull.definition().grain().type())
                + " FROM "
                + rows.relation()
                + " r",
            row -> new BusinessDate(Row.parseTime(row.getString(1))));
    return new Pulled(
        rows.giving(Map.of("dt", "zipper_dt")),
        dates.stream().filter(date -> !found.contains(date)).findFirst());
  }

  @Override
  public RawRows keys() {
    whole = copy(null);
    return whole;
  }

  @Override
  public Optional<RawRows> rowsOf(List<List<@Nullable String>> keys) {
    return Optional.empty();
  }

  @Override
  public long countSince(LocalDateTime wall) {
    return selection
        .countSince(all, wall)
        .map(query -> ask(() -> session.one(query, row -> row.getLong(1))))
        .orElse(0L);
  }

  /**
   * The warehouse has no view that lasts beyond a statement, so the source is read once, into a
   * copy.
   */
  private RawRows copy(Pull.@Nullable Window window) {
    Dialect sql = session.dialect();
    String rows =
        pull.readDates().stream()
            .map(date ->
                selection.query(
                        "src.*, " + sql.date(date, pull.definition().grain()) + " AS zipper_dt",
                        date)
                    + selection.filter(all, date, window))
            .collect(joining(" UNION ALL "));
    List<RawColumn> needed = columns();
    List<String> altered =
        needed.stream()
            .filter(column -> column.type().equals(ColumnType.TIMESTAMP))
            .flatMap(column -> sql.wouldAlter(column.expression()).stream())
            .toList();
    String query =
        "SELECT %s, zipper_dt, %s AS altered FROM (%s) raw_rows"
            .formatted(
                commas(needed, column -> column.expression() + " AS " + fieldOf(column.name())),
                anyOf(altered, condition -> condition),
                rows);
    String copy = ask(() -> session.materialize("pulled", query));
    if (!altered.isEmpty()
        && !session
            .list("SELECT 1 FROM " + copy + " WHERE altered LIMIT 1", row -> true)
            .isEmpty()) {
      throw Dialect.alteredTimestamp();
    }
    return new RawRows(
            session,
            copy,
            needed.stream().map(column -> column.readAs(fieldOf(column.name()))).toList())
        .rereadable();
  }

  private RawRows changed(RawRows copy, Pull.Window window) {
    String filter =
        new Selection(pull, this::fieldOf, (column, wall) -> wall).changedWithin(all, window);
    return new RawRows(
            session,
            "(SELECT * FROM " + copy.relation() + " c WHERE " + filter + ")",
            copy.columns())
        .rereadable();
  }

  private String fieldOf(String column) {
    return "f" + all.stream().map(RawColumn::name).toList().indexOf(column);
  }

  private static <T> T ask(Supplier<T> question) {
    try {
      return question.get();
    } catch (SqlFailure e) {
      throw refusal(e);
    }
  }

  private static List<RawColumn> columns(ResultSetMetaData result, Pull pull, Dialect sql)
      throws SQLException {
    List<RawColumn> columns = new ArrayList<>();
    for (int i = 1; i <= result.getColumnCount(); i++) {
      String name = result.getColumnLabel(i).replaceFirst("^src\\.", "");
      columns.add(
          TypeNames.column(
              result, i, name, "raw_rows." + sql.quote(name), sql, pull.definition().zone()));
    }
    return columns;
  }

  private static Problem refusal(SqlFailure failure) {
    return Code.SOURCE_QUERY_FAILED.because(
        "The warehouse refused to read the source: %s. Correct 'source' in the definition."
            .formatted(failure.reason()));
  }
}
