package io.zipper.source.jdbc;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.source.TypeNames;
import io.zipper.sql.Dialect;
import io.zipper.sql.Session;
import io.zipper.sql.SqlFailure;
import io.zipper.stage.RawColumn;
import io.zipper.stage.RawRows;
import io.zipper.table.BusinessDate;
import io.zipper.table.Grain;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads a table of the warehouse itself, such as an ODS partition. No row passes through the
 * service.
 */
final class WarehousePull {
  // What runs code or opens a file on the server. USING before a parenthesis is a join's.
  private static final Pattern BEYOND_TABLES =
      Pattern.compile(
          "(?i)\\b(?:((try_)?reflect2?|java_method|in_file)\\b|identifier\\s*\\(|using\\b(?!\\s*\\())");

  private WarehousePull() {}

  static Pulled read(Pull pull, Session session) {
    Matcher beyond = BEYOND_TABLES.matcher(requireNonNullElse(pull.source().query(), ""));
    if (beyond.find()) {
      throw Code.SOURCE_QUERY_FAILED.because(
          "The query has %s, which could run code or read files on the server. Remove it, or put the query in a view."
              .formatted(Problem.quote(beyond.group())));
    }
    Dialect sql = session.dialect();
    Selection selection = new Selection(pull, sql::quote, (column, wall) -> wall);
    try {
      List<RawColumn> columns =
          session.read(selection.probe(), none -> columns(none.getMetaData(), pull, sql));
      List<BusinessDate> dates = pull.readDates();
      Grain grain = pull.definition().grain();
      String relation =
          dates.stream()
              .map(
                  date ->
                      selection.query(
                          "src.*, " + sql.date(date, grain) + " AS zipper_dt", columns, date))
              .collect(joining(" UNION ALL ", "(", ")"));
      RawRows rows =
          new RawRows(
                  session,
                  relation,
                  columns.stream().filter(column -> pull.needs(column.name())).toList())
              .rereadable()
              .recovering(
                  failure -> {
                    throw refusal(failure);
                  });
      if (dates.size() == 1) {
        return new Pulled(rows, Optional.empty());
      }
      List<BusinessDate> found =
          session.list(
              "SELECT DISTINCT " + sql.text("zipper_dt", grain.type()) + " FROM " + relation + " r",
              row -> new BusinessDate(Session.time(row, 1).orElseThrow()));
      return new Pulled(
          rows.giving(Map.of("dt", "zipper_dt")),
          dates.stream().filter(date -> !found.contains(date)).findFirst());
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
