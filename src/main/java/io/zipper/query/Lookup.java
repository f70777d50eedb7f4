package io.zipper.query;

import static io.zipper.sql.SqlText.commas;
import static java.util.Objects.requireNonNullElse;

import io.zipper.history.Layout;
import io.zipper.history.Versions;
import io.zipper.local.LocalEngine;
import io.zipper.local.LocalSession;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.progress.Progress;
import io.zipper.source.file.Upload;
import io.zipper.sql.Alias;
import io.zipper.sql.Dialect;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.sql.SqlFailure;
import io.zipper.stage.Facts;
import io.zipper.stage.RawColumn;
import io.zipper.stage.RawRows;
import io.zipper.table.BusinessDate;
import io.zipper.table.Column;
import io.zipper.table.ColumnType;
import io.zipper.table.DateRange;
import io.zipper.table.Definition;
import io.zipper.table.Table;
import io.zipper.warehouse.Reading;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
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
  private final LocalSession local;
  private final Dialect localSql;

  Lookup(Reading reading) {
    this.reading = reading;
    this.table = reading.table();
    this.layout = new Layout(table);
    this.local = reading.local();
    this.localSql = local.dialect();
  }

  /** With no columns to join on, those that have the key's own names are taken. */
  Query of(
      Upload upload,
      String dateColumn,
      List<String> on,
      QueryFilter filter,
      LocalEngine localEngine) {
    List<String> key = table.definition().key();
    if (!on.isEmpty() && on.size() != key.size()) {
      throw Code.BAD_REQUEST.because(
          "The key is %s, so 'on' takes %d columns and got %d. Name one for each, in that order."
              .formatted(key, key.size(), on.size()));
    }
    Definition definition = table.definition().keyedBy(on.isEmpty() ? key : on);
    if (!layout.isStored()) {
      throw Code.NOT_LOADED.because(
          "The table has had no load, so there is nothing to look up. Load it first.");
    }
    Path copy = local.newFile("parquet");
    RawRows raw;
    // On a connection of its own, since a failed scan would end the reading's transaction.
    try (LocalSession apart = localEngine.open(local.cancellation())) {
      raw = upload.read(apart, definition, new Progress());
      if (raw.columns().isEmpty()) {
        return Query.nothing(reading);
      }
      apart.expectColumns(raw.columns().size());
      local.expectColumns(raw.columns().size() + table.columns().size());
      copy(raw, copy);
    }
    String facts =
        "(SELECT *, file_row_number AS row_no FROM read_parquet(" + local.literal(copy) + "))";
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
        filter.shown(table).stream().filter(column -> !table.keys().contains(column)).toList();
    List<Field> found =
        Field.concat(shown.stream().map(Field::of).toList(), layout.opened(), layout.till());
    Stream.concat(
            shown.stream().map(Cell::of),
            Cell.ofInterval(UnaryOperator.identity(), layout).stream())
        .forEach(cell -> cells.add(cell.namedApartFrom(cells, table.name() + "_")));
    Alias match = new Alias("match");
    Relation matches =
        matches(probes(facts, raw, fields, definition.key(), dateColumn), found, filter);
    Relation joined =
        Relation.of(local, "facts", facts, Field.concat(fields, ROW))
            .leftJoin(matches.as(match), match.matches(List.of(ROW)))
            .with(found, field -> match.of(field).as(field));
    return new Query(joined, Field.concat(fields, found), List.of(ROW), cells)
        .warning(on.isEmpty() ? otherKeys(raw) : List.of());
  }

  /** Facts with both id and user_id most likely have an id of their own. */
  private List<String> otherKeys(RawRows raw) {
    Definition definition = table.definition();
    return raw.columns().stream()
        .map(RawColumn::name)
        .filter(name -> !definition.lists(definition.key(), name))
        .filter(name ->
            definition.key().stream()
                .anyMatch(key -> Definition.fold(name).endsWith(Definition.fold(key))))
        .limit(1)
        .map(name ->
            "The facts were joined on their own %s. If the key is in %s or another column, send on=."
                .formatted(definition.key(), Problem.quote(name)))
        .toList();
  }

  private void copy(RawRows raw, Path file) {
    List<RawColumn> columns = raw.columns();
    String selectList =
        commas(
            IntStream.range(0, columns.size()).boxed().toList(),
            i -> {
              RawColumn column = columns.get(i);
              return localSql.convert(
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
                  .formatted(selectList, raw.relation(), local.literal(file)));
    } catch (SqlFailure e) {
      copy(raw.after(e), file);
    }
  }

  /** Each fact's row number, key and date. */
  private Relation probes(
      String facts, RawRows raw, List<Field> fields, List<String> on, String dateColumn) {
    Map<Field, RawColumn> wanted = new LinkedHashMap<>();
    for (int i = 0; i < on.size(); i++) {
      wanted.put(layout.keys().get(i), column(raw, fields, on.get(i)));
    }
    Field happened = new Field("happened", ColumnType.TIMESTAMP);
    wanted.put(happened, column(raw, fields, dateColumn));
    return Facts.read(new RawRows(local, facts, List.of()), table, wanted, ROW)
        .with(layout.dateOf(happened).as(layout.dt()))
        .select(Field.concat(layout.slot(), ROW))
        .materialize("probes");
  }

  /** The file's column with that name, as its copy has it. */
  private RawColumn column(RawRows raw, List<Field> fields, String name) {
    return IntStream.range(0, fields.size())
        .filter(i -> table.definition().lists(List.of(name), raw.columns().get(i).name()))
        .mapToObj(i -> RawColumn.typed(name, fields.get(i).name(), fields.get(i).type()))
        .findFirst()
        .orElseThrow(() ->
            Code.MISSING_COLUMN.because(
                "The file has no column %s. Name those that hold the key with on=, and the date's with dateColumn=."
                    .formatted(Problem.quote(name))));
  }

  private Relation matches(Relation probes, List<Field> found, QueryFilter filter) {
    BusinessDate earliest = probes.span(layout.dt()).map(DateRange::from).orElse(BusinessDate.OPEN);
    table.checkReadable(earliest);
    Alias fact = new Alias("fact");
    Field date = fact.of(layout.dt());
    return reading.toLocal(
        reading
            .toWarehouse(probes)
            .as(fact)
            .join(
                new Versions(layout)
                    .endingAfter(reading, earliest)
                    .where(filter.condition(reading)),
                fact.matches(layout.keys()))
            .where(layout.opened().le(date).and(date.lt(layout.till())))
            .with(fact.of(ROW).as(ROW))
            .select(Field.concat(found, ROW)));
  }
}
