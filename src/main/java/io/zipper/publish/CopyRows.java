package io.zipper.publish;

import static io.zipper.publish.target.CopyShape.IS_CURRENT;
import static io.zipper.publish.target.CopyShape.VERSION_ID;
import static io.zipper.sql.Sql.function;

import io.zipper.history.ChangeSets;
import io.zipper.history.Keys;
import io.zipper.history.Layout;
import io.zipper.history.ShownDates;
import io.zipper.history.Versions;
import io.zipper.publish.target.Bookmark;
import io.zipper.publish.target.CopyShape;
import io.zipper.publish.target.CopyShape.CopyColumn;
import io.zipper.sql.Assignment;
import io.zipper.sql.Dialect;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.table.Backlog;
import io.zipper.table.BusinessDate;
import io.zipper.table.Column;
import io.zipper.table.ColumnType;
import io.zipper.table.Definition;
import io.zipper.table.StoredJson;
import io.zipper.table.Table;
import io.zipper.warehouse.Reading;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A table's versions as its copy shows them, in the local engine. */
final class CopyRows {
  private static final int SAMPLE = 4;
  private static final Field DIGEST = new Field("digest", ColumnType.STRING);

  private final Reading reading;
  private final Layout layout;

  /**
   * What takes a copy from a change set to the present.
   *
   * @param gone the ids of the versions that are no more
   * @param fresh the versions that are new, or may differ
   */
  record Delta(Relation gone, Relation fresh) {}

  CopyRows(Reading reading) {
    this.reading = reading;
    this.layout = new Layout(reading.table());
  }

  /** The bookmark of a copy that is current. */
  static Bookmark bookmarkOf(Table table) {
    Backlog backlog = table.replication().backlog();
    return backlog == null
        ? Bookmark.EMPTY
        : new Bookmark(backlog.last(), shapeOf(new Layout(table)));
  }

  private static CopyShape shapeOf(Layout layout) {
    Definition definition = layout.table().definition();
    List<CopyColumn> columns = new ArrayList<>();
    for (Column column : layout.table().columns()) {
      Field field = Field.of(column);
      columns.add(
          CopyColumn.of(
              field, column.name(), layout.keys().indexOf(field) + 1, column.provisional()));
    }
    Collections.addAll(
        columns,
        CopyColumn.of(
            start(layout).field(), definition.startColumn(), layout.keys().size() + 1, false),
        CopyColumn.of(end(layout).field(), definition.endColumn(), 0, false),
        CopyColumn.of(IS_CURRENT, IS_CURRENT.name(), 0, false),
        CopyColumn.of(VERSION_ID, VERSION_ID.name(), 0, false));
    return new CopyShape(
        columns,
        definition.intervals() + " " + StoredJson.MAPPER.writeValueAsString(definition.openEnd()));
  }

  private static Assignment start(Layout layout) {
    return new ShownDates(layout)
        .wall(layout.opened())
        .as(new Field("shown_start", layout.grain().type()));
  }

  private static Assignment end(Layout layout) {
    Expr end = new ShownDates(layout).end(layout.till());
    return end.as(new Field("shown_end", end.type()));
  }

  Relation all() {
    return shown(
        identified(reading.toLocal(new Versions(layout).endingAfter(reading, BusinessDate.DAWN))));
  }

  /** A few ids from each of the relations. */
  static List<String> sampleOf(Relation... versions) {
    List<Field> id = List.of(VERSION_ID);
    return Stream.of(versions)
        .flatMap(rows -> rows.select(id).limit(SAMPLE).fetch(id).stream())
        .flatMap(row -> row.text(VERSION_ID).stream())
        .toList();
  }

  /** A few of the open versions. */
  Relation someOpen() {
    return identified(
        reading.toLocal(
            new Versions(layout)
                .endingAfter(reading, BusinessDate.OPEN)
                .select(Field.concat(layout.keys(), layout.opened()))
                .limit(SAMPLE)));
  }

  /** Nothing, if the table cannot tell what has changed since then. */
  Optional<Delta> since(long changeSet) {
    return ChangeSets.since(reading, changeSet)
        .map(states -> {
          Relation fresh =
              identified(reading.toLocal(ChangeSets.versionsOf(reading, states)))
                  .materialize("fresh");
          List<Field> version = Field.concat(layout.keys(), layout.opened());
          Relation gone =
              identified(
                  reading.toLocal(states.select(version)).antiJoin(fresh, version).distinct());

          List<Field> id = List.of(VERSION_ID);
          return new Delta(gone.select(id).orderBy(id), shown(fresh).orderBy(id));
        });
  }

  private Relation shown(Relation versions) {
    return versions
        .with(
            start(layout), end(layout), new ShownDates(layout).isOpen(layout.till()).as(IS_CURRENT))
        .select(shapeOf(layout).fields());
  }

  /**
   * Adds a UUID of version 8: 80 bits of the key's SHA-256, then the start in seconds since the
   * year 1. A key's versions are thus neighbours in the primary key, and a change touches one page
   * of it.
   */
  private Relation identified(Relation versions) {
    // Each part goes in after its length, so no two keys give one text.
    List<Expr> parts =
        layout.keys().stream()
            .map(key ->
                Keys.canonical(key)
                    .map(
                        ColumnType.STRING,
                        (_, text) -> "concat(strlen(%1$s), ':', %1$s)".formatted(text)))
            .toList();
    Expr ofKey =
        DIGEST.map(
            ColumnType.STRING,
            (_, hex) ->
                "concat(%1$s[1:8], '-', %1$s[9:12], '-8', %1$s[13:15], '-8', %1$s[16:18], '-', %1$s[19:20])"
                    .formatted(hex));
    Expr ofStart =
        layout
            .opened()
            .cast(ColumnType.TIMESTAMP)
            .map(
                ColumnType.STRING,
                (sql, start) ->
                    "printf('%%010x', date_diff('second', %s, %s))"
                        .formatted(sql.timestamp(BusinessDate.DAWN.stored()), start));
    return versions
        .with(
            function("concat", ColumnType.STRING, parts)
                .map(ColumnType.STRING, Dialect::sha256)
                .as(DIGEST))
        .with(function("concat", ColumnType.STRING, List.of(ofKey, ofStart)).as(VERSION_ID));
  }
}
