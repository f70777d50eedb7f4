package io.zipper.stage;

import static io.zipper.sql.Sql.commas;
import static io.zipper.sql.Sql.fill;
import static java.util.Objects.requireNonNull;

import io.zipper.engine.Keys;
import io.zipper.progress.Progress;
import io.zipper.sql.Field;
import io.zipper.sql.Session;
import io.zipper.table.BusinessDate;
import io.zipper.table.ColumnType;
import io.zipper.table.Definition;
import io.zipper.table.Table;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Op;
import io.zipper.warehouse.Reading;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * All of a live source's keys, compared with the open ones. A change time shows neither a hard
 * delete nor a row that was put in with an old one.
 */
public final class SourceKeys {
  private final Reading warehouse;
  private final Session session;
  private final Layout layout;
  private final List<RawColumn> keyColumns;
  private final String differences;

  /**
   * Compares the keys in one pass.
   *
   * @param all every row of the source, with at least its key and the column of {@code deletedWhen}
   * @param read the rows that the pull has read whole; none if that is all of them
   * @param open a query in the warehouse, given the layout, for the keys to compare with
   */
  public SourceKeys(
      Reading warehouse,
      RawRows all,
      @Nullable RawRows read,
      BatchSpec spec,
      Function<Table, String> open) {
    this.warehouse = warehouse;
    this.session = all.session();
    ColumnMatch match = match(all, spec);
    this.layout = new Layout(match.table());
    this.keyColumns =
        match.table().keys().stream().map(key -> match.find(key.name()).orElseThrow()).toList();
    String stored = open.apply(match.table());
    String keys = Field.list(layout.keys());
    String seen =
        read == null
            ? ""
            : " UNION ALL SELECT %s, 0, 0, 0, 1 FROM (%s) r"
                .formatted(keys, typed(read, match(read, spec), spec));
    boolean unique = requireNonNull(match.table().definition().source()).hasOneRowForEachKey();
    this.differences =
        session.materialize(
            "differences",
            fill(
                """
                SELECT {keys}, sum(found) = 0 AS gone, sum(found) > {seen} AS unread
                FROM (SELECT {keys}, 1 AS found, CAST(op = {delete} AS INT) AS marked, 0 AS held, 0 AS seen FROM ({all}) a
                  UNION ALL SELECT {keys}, 0, 0, 1, 0 FROM {open} o{read}) every_key
                GROUP BY {keys}
                HAVING CASE WHEN sum(held) = 0 THEN sum(marked) = 0 ELSE sum(found) = 0 OR ({unique} AND sum(marked) > 0) END
                  OR ({unique} AND sum(found) > 1)\
                """,
                "keys",
                keys,
                "seen",
                read == null ? "sum(found)" : "sum(seen)",
                "delete",
                Op.DELETE,
                "all",
                typed(all, match, spec),
                "open",
                session.equals(warehouse.session())
                    ? "(" + stored + ")"
                    : warehouse.toLocal(stored, layout.keys()),
                "read",
                seen,
                "unique",
                unique));
  }

  private ColumnMatch match(RawRows raw, BatchSpec spec) {
    return new ColumnMatch(warehouse.table(), raw.columns(), spec, new Progress());
  }

  /** A key that does not fit is NULL, and so unread. Reading its row then says what is wrong. */
  private static String typed(RawRows raw, ColumnMatch match, BatchSpec spec) {
    Definition definition = match.table().definition();
    Function<Map<RawColumn, Spelling>, Typing> typing =
        found -> new Typing(raw, match, spec, new Conversions(raw, match.table(), false, found));
    boolean hasTextKeys =
        raw.columns().stream()
            .anyMatch(
                column -> column.isText() && definition.lists(definition.key(), column.name()));
    return typing
        .apply(hasTextKeys ? typing.apply(Map.of()).conversions().findSpellings() : Map.of())
        .query(false);
  }

  /** A query for the differences. An erased key stays out until the source changes it. */
  private String where(String condition) {
    Table table = layout.table();
    String keys =
        Keys.notErased(
            session.dialect(),
            table,
            table.erasures(),
            differences,
            session.dialect().date(BusinessDate.DAWN, layout.grain()));
    return "(SELECT %s FROM %s d WHERE %s)".formatted(Field.list(layout.keys()), keys, condition);
  }

  /**
   * Up to that many keys whose rows the pull must still read, each as the text of its columns. A
   * part that the source might spell otherwise is NULL.
   */
  public List<List<@Nullable String>> unread(int limit) {
    List<Field> keys = layout.keys();
    return session.list(
        "SELECT %s FROM %s k LIMIT %d"
            .formatted(
                commas(keys, key -> session.dialect().text(key.name(), key.type())),
                where("unread"),
                limit),
        row -> {
          List<@Nullable String> parts = new ArrayList<>();
          for (int i = 0; i < keys.size(); i++) {
            ColumnType own = keyColumns.get(i).type();
            boolean verbatim =
                own.equals(keys.get(i).type())
                    || (own.isInteger() && keys.get(i).type().isInteger());
            parts.add(verbatim ? row.getString(i + 1) : null);
          }
          return parts;
        });
  }

  /**
   * A relation in the warehouse of the open keys that the source no longer has, if there are any.
   */
  public Optional<String> gone() {
    return inWarehouse(where("gone"));
  }

  /** The same, of the keys that the source has, and about which the table is wrong. */
  public Optional<String> disputed() {
    return inWarehouse(where("NOT gone"));
  }

  private Optional<String> inWarehouse(String keys) {
    return session.count(keys) == 0
        ? Optional.empty()
        : Optional.of(
            session.equals(warehouse.session()) ? keys : warehouse.fromLocal(keys, layout.keys()));
  }
}
