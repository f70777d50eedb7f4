package io.zipper.follow.capture;

import static io.zipper.history.Layout.MARK;
import static io.zipper.history.Layout.ORDINAL;
import static io.zipper.history.Layout.PUTS;
import static io.zipper.sql.Sql.any;
import static io.zipper.sql.Sql.bigint;
import static io.zipper.sql.Sql.countIf;
import static io.zipper.sql.Sql.function;
import static io.zipper.sql.Sql.nullOf;
import static io.zipper.sql.Sql.string;
import static io.zipper.sql.Sql.when;
import static java.util.Objects.requireNonNull;

import io.zipper.history.Layout;
import io.zipper.history.Op;
import io.zipper.history.StoredHistory;
import io.zipper.source.log.LogGap;
import io.zipper.sql.Alias;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.sql.Sql;
import io.zipper.sql.Window;
import io.zipper.stage.TypedRows;
import io.zipper.table.ColumnType;
import io.zipper.table.Table;
import io.zipper.warehouse.Reading;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * PostgreSQL leaves a large value out of an update that does not change it. Such a value is never
 * NULL, so it is the last one of its key that is not. A row's mark says which of its values these
 * are.
 */
final class UnchangedValues {
  /** The row's key has changed, and the row just before it deletes the old one. */
  static final String MOVED = "[moved]";

  private static final Alias CARRIED = new Alias("carried");
  private static final Field LIFE = new Field("life", ColumnType.BIGINT);

  private final Layout layout;
  private final Map<Field, Expr> leftOut = new LinkedHashMap<>();

  private UnchangedValues(Table table, List<String> columns) {
    this.layout = new Layout(table);
    for (int i = 0; i < columns.size(); i++) {
      Expr marked = isMarked(markOf(i));
      table
          .column(columns.get(i))
          .ifPresent(column -> leftOut.merge(Field.of(column), marked, Expr::or));
    }
  }

  static String markOf(int column) {
    return "[" + column + "]";
  }

  private static Expr isMarked(String mark) {
    return function("contains", ColumnType.BOOLEAN, List.of(MARK, string(mark))).orElse(Sql.FALSE);
  }

  static TypedRows filledIn(TypedRows typed, List<String> columns, Reading warehouse) {
    return columns.isEmpty()
        ? typed
        : new UnchangedValues(typed.table(), columns).fill(typed, warehouse);
  }

  private TypedRows fill(TypedRows typed, Reading warehouse) {
    Relation states =
        new StoredHistory(warehouse, typed.table())
            .current()
            .semiJoin(warehouse.toWarehouse(typed.rows().select(layout.keys())), layout.keys());
    Relation seeds =
        layout.made(warehouse.toLocal(states), Op.PUT, layout.since()).with(bigint(-1).as(ORDINAL));
    Relation rows = seeds.unionAll(typed.rows());
    Expr isLacking =
        PUTS.and(
            any(leftOut.entrySet(), column -> column.getValue().and(column.getKey().isNull())));
    // Each round takes the values across one more change of key.
    for (long lacking = Long.MAX_VALUE; lacking > 0; ) {
      rows = carriedOn(rows).materialize("filled");
      long still = rows.where(isLacking).count();
      if (still == lacking) {
        throw new LogGap(
            "it left out a large value that the history does not have, which REPLICA IDENTITY FULL"
                + " prevents");
      }
      lacking = still;
    }
    return typed.with(rows.where(ORDINAL.ge(bigint(0))).with(nullOf(MARK.type()).as(MARK)));
  }

  private Relation carriedOn(Relation rows) {
    List<Field> fields = List.copyOf(leftOut.keySet());
    Window ofKey = Window.per(layout.keys()).ascending(List.of(ORDINAL)).soFar();
    Window ofLife =
        Window.per(Field.concat(layout.keys(), LIFE)).ascending(List.of(ORDINAL)).soFar();
    Window inLog = Window.per(List.of()).ascending(List.of(ORDINAL));
    return rows.with(ofKey.over(countIf(isMarked(MOVED))).as(LIFE))
        .with(
            fields,
            field ->
                ofLife
                    .over(function("arg_max", field.type(), List.of(field, ORDINAL)))
                    .as(CARRIED.of(field)))
        .with(
            fields,
            field -> {
              Expr earlier =
                  when(isMarked(MOVED), inLog.previous(CARRIED.of(field)))
                      .otherwise(CARRIED.of(field));
              return field.orElse(when(requireNonNull(leftOut.get(field)), earlier)).as(field);
            })
        .select(layout.batch());
  }
}
