package io.zipper.source.file;

import io.zipper.local.LocalSession;
import io.zipper.problem.Code;
import io.zipper.source.TypeNames;
import io.zipper.sql.Dialect;
import io.zipper.sql.SqlFailure;
import io.zipper.stage.RawColumn;
import io.zipper.stage.RawRows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Parquet, which DuckDB reads where it lies. */
final class ParquetFile {
  // Below this a copy costs next to nothing, and finds a damaged page while it can be named as
  // such.
  private static final long COPIED_BELOW_BYTES = 16 << 20;

  private ParquetFile() {}

  static RawRows read(Path file, LocalSession local, ZoneId zone) throws IOException {
    String literal = local.literal(file);
    String relation = "read_parquet(" + literal + ", hive_partitioning = false)";
    Function<SqlFailure, RawRows> refusal =
        failure -> {
          throw Code.BAD_FILE.because(
              "The file cannot be read as Parquet: %s. Check that it was sent whole and unchanged, as curl's --data-binary does."
                  .formatted(failure.reason().replace(file.toString(), "upload")));
        };
    try {
      List<RawColumn> columns =
          local.read(
              "FROM " + relation + " LIMIT 0",
              result -> columns(result.getMetaData(), local.dialect(), zone));
      RawRows rows = new RawRows(local, relation, columns).recovering(refusal);
      return Files.size(file) < COPIED_BELOW_BYTES ? rows : rows.rereadable();
    } catch (SqlFailure e) {
      return refusal.apply(e);
    }
  }

  private static List<RawColumn> columns(ResultSetMetaData result, Dialect sql, ZoneId zone)
      throws SQLException {
    List<RawColumn> columns = new ArrayList<>();
    for (int i = 1; i <= result.getColumnCount(); i++) {
      String name = result.getColumnLabel(i);
      String value = "raw_rows." + sql.quote(name);
      boolean nested =
          Set.of(Types.ARRAY, Types.STRUCT).contains(result.getColumnType(i))
              || result.getColumnTypeName(i).startsWith("MAP");
      columns.add(
          nested
              ? RawColumn.text(name, "CAST(to_json(" + value + ") AS VARCHAR)")
              : TypeNames.column(result, i, name, value, sql, zone));
    }
    return columns;
  }
}
