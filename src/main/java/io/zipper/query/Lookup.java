package io.zipper.query;

import static io.zipper.sql.Sql.commas;
import static io.zipper.sql.Sql.fill;
import static java.util.Objects.requireNonNullElse;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.progress.Progress;
import io.zipper.source.file.Upload;
import io.zipper.sql.Dialect;
import io.zipper.sql.Field;
import io.zipper.sql.Session;
import io.zipper.sql.SqlFailure;
import io.zipper.stage.RawColumn;
import io.zipper.stage.RawRows;
import io.zipper.table.BusinessDate;
import io.zipper.table.Column;
import io.zipper.table.ColumnType;
import io.zipper.table.Table;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Reading;
import io.zipper.warehouse.Versions;
import io.zipper.workbench.Bench;
import io.zipper.workbench.Workbench;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Joins a file of facts to the versions that held on their dates. Only keys and dates go to the
 * warehouse.
 */
final class Lookup {
  private static final Field ROW = new Field("row_no", ColumnType.BIGINT);

  private final Reading reading;
  private final Table table;
  private final Layout layout;
  private final Bench bench;
  private final Dialect local;

  Lookup(Reading reading) {
    this.reading = reading;
    this.table = reading.table();
    this.layout = new Layout(table);
    this.bench = reading.bench();
    this.local = bench.dialect();
  }

  Query of(Upload upload, String dateColumn, Narrowing narrowing, Workbench workbench) {
    if (!layout.isStored()) {
      throw Code.NOT_LOADED.because(
          "The table has had no load, so there is nothing to look up. Load it first.");
    }
    Path copy = bench.newFile("parquet");
    RawRows raw;
    // On a connection of its own, since a failed scan would end the reading's transaction.
    try (Bench apart = workbench.open(bench.cancellation())) {
      raw = upload.read(apart, table.definition(), new Progress());
      if (raw.columns().isEmpty()) {
        return Query.nothing(reading);
      }
      copy(raw, copy);
    }
    String facts =
        "(SELECT *, file_row_number AS row_no FROM read_parquet(" + bench.literal(copy) + "))";
    List<Field> fields = new ArrayList<>();
    List<Cell> cells = new ArrayList<>();
    for (RawColumn column : raw.columns()) {
      Field field =
          new Field("x" + fields.size(), requireNonNullElse(column.offered(), column.type()));
      fields.add(field);
      if (!column.name().isBlank()) {
        cells.add(Cell.of(column.name().strip(), field).namedApartFrom(cells, "_"));
      }
    }
    List<Column> shown =
        narrowing.shown(table).stream().filter(column -> !table.keys().contains(column)).toList();
    List<Field> found =
        Field.concat(shown.stream().map(Field::of).toList(), layout.opened(), layout.till());
    Stream.concat(shown.stream().map(Cell::of), Cell.ofInterval("", layout).stream())
        .forEach(cell -> cells.add(cell.namedApartFrom(cells, table.name() + "_")));
    String relation =
        "(SELECT f.*, %s FROM %s f LEFT JOIN %s m ON m.row_no = f.row_no)"
            .formatted(
                Field.list("m", found),
                facts,
                matches(probes(facts, raw, fields, dateColumn), found, narrowing));
    return new Query(bench, relation, Field.concat(fields, found), List.of(ROW), cells);
  }

  private void copy(RawRows raw, Path file) {
    List<RawColumn> columns = raw.columns();
    String selectList =
        commas(
            IntStream.range(0, columns.size()).boxed().toList(),
            i -> {
              RawColumn column = columns.get(i);
              return local.convert(
                      column.expression(),
                      column.type(),
                      requireNonNullElse(column.offered(), column.type()),
                      table.definition().zone())
                  + " AS x"
                  + i;
            });
    try {
      raw.session()
          .execute(
              "COPY (SELECT %s FROM %s raw_rows) TO %s"
                  .formatted(selectList, raw.relation(), bench.literal(file)));
    } catch (SqlFailure e) {
      copy(raw.recovery().apply(e), file);
    }
  }

  /** Each fact's row number, key and date. */
  private String probes(String facts, RawRows raw, List<Field> fields, String dateColumn) {
    List<String> selectList = new ArrayList<>(List.of("row_no"));
    for (Column key : table.keys()) {
      selectList.add(read(facts, raw, fields, key.name(), key.type()) + " AS " + Field.of(key));
    }
    selectList.add(
        local.dateOf(read(facts, raw, fields, dateColumn, ColumnType.TIMESTAMP), table.timeline())
            + " AS dt");
    return bench.materialize(
        "probes", "SELECT " + String.join(", ", selectList) + " FROM " + facts);
  }

  private String read(String facts, RawRows raw, List<Field> fields, String name, ColumnType type) {
    Field field =
        IntStream.range(0, fields.size())
            .filter(i -> table.definition().lists(List.of(name), raw.columns().get(i).name()))
            .mapToObj(fields::get)
            .findFirst()
            .orElseThrow(
                () ->
                    Code.MISSING_COLUMN.because(
                        "The file has no column %s. It needs the table's key columns, and the one that dateColumn= names."
                            .formatted(Problem.quote(name))));
    String value = local.convert(field.name(), field.type(), type, table.definition().zone());
    bench
        .list(
            "SELECT row_no + 1, %s FROM %s WHERE %s IS NOT NULL AND (%s) IS NULL ORDER BY row_no LIMIT 1"
                .formatted(local.text(field.name(), field.type()), facts, field, value),
            row ->
                Code.BAD_VALUE.because(
                    "Data row %d, column %s: %s does not fit the type %s. Correct it; a date has its year first."
                        .formatted(
                            row.getLong(1),
                            Problem.quote(name),
                            Problem.quote(row.getString(2)),
                            type)))
        .forEach(
            problem -> {
              throw problem;
            });
    return value;
  }

  private String matches(String probes, List<Field> found, Narrowing narrowing) {
    BusinessDate earliest =
        bench
            .one(
                "SELECT " + local.text("min(dt)", layout.grain().type()) + " FROM " + probes,
                row -> Session.time(row, 1))
            .map(BusinessDate::new)
            .orElse(BusinessDate.OPEN);
    table.checkReadable(earliest);
    String query =
        fill(
            """
            SELECT p.row_no, {found} FROM {probes} p JOIN (SELECT * FROM {versions} v WHERE {filter}) v ON {sameKey}
            WHERE v.opened <= p.dt AND p.dt < v.till\
            """,
            "found",
            Field.list("v", found),
            "probes",
            reading.fromBench(
                probes, Field.concat(Field.concat(List.of(ROW), layout.keys()), layout.dt())),
            "versions",
            new Versions(layout, reading.session().dialect()).endingAfter(reading, earliest),
            "filter",
            narrowing.condition(reading, ""),
            "sameKey",
            Field.match("p", "v", layout.keys()));
    return reading.toBench(query, Field.concat(List.of(ROW), found));
  }
}
