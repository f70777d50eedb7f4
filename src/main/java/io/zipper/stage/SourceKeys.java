package io.zipper.stage;

import static io.zipper.history.Layout.OP;
import static io.zipper.sql.Sql.FALSE;
import static io.zipper.sql.Sql.bool;
import static io.zipper.sql.Sql.countRows;
import static io.zipper.sql.Sql.integer;
import static io.zipper.sql.Sql.not;
import static io.zipper.sql.Sql.sum;
import static io.zipper.sql.Sql.when;
import static java.util.Objects.requireNonNull;

import io.zipper.history.Keys;
import io.zipper.history.Layout;
import io.zipper.history.Op;
import io.zipper.progress.Progress;
import io.zipper.sql.Alias;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.sql.Row;
import io.zipper.table.BusinessDate;
import io.zipper.table.ColumnType;
import io.zipper.table.Definition;
import io.zipper.table.Table;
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
  private static final Field GONE_KEY = Field.flag("gone_key");
  private static final Field UNREAD = Field.flag("unread");
  private static final Field FOUND = new Field("found", ColumnType.BIGINT);
  private static final Field MARKED = new Field("marked", ColumnType.BIGINT);
  private static final Field HELD = new Field("held", ColumnType.BIGINT);
  private static final Alias STORED = new Alias("stored");
  private static final Alias SEEN = new Alias("seen");

  private final Reading warehouse;
  private final Layout layout;
  private final List<RawColumn> keyColumns;
  private final Relation differences;

  /**
   * Compares the keys in one join.
   *
   * @param all every row of the source, with at least its key and the column of {@code deletedWhen}
   * @param read the rows that the pull has read whole; none if that is all of them
   * @param open the keys in the warehouse to compare with, given the table as it will be
   */
  public SourceKeys(
      Reading warehouse,
      RawRows all,
      @Nullable RawRows read,
      BatchSpec spec,
      Function<Table, Relation> open) {
    this.warehouse = warehouse;
    ColumnMatch match = match(all, spec);
    this.layout = new Layout(match.table());
    this.keyColumns =
        match.table().keys().stream().map(key -> match.find(key.name()).orElseThrow()).toList();
    List<Field> keys = layout.keys();
    Relation stored = open.apply(match.table()).select(keys);
    Expr unique = bool(requireNonNull(match.table().definition().source()).hasOneRowForEachKey());
    Expr none = integer(0);
    Expr differs =
        when(HELD.eq(none), MARKED.eq(none))
            .otherwise(FOUND.eq(none).or(unique.and(MARKED.gt(none))));
    Relation found =
        suspects(
                typed(all, match, spec),
                all.session().equals(stored.session()) ? stored : warehouse.toLocal(stored))
            .groupBy(keys, sum(FOUND).as(FOUND), sum(MARKED).as(MARKED), sum(HELD).as(HELD))
            .where(differs.or(unique.and(FOUND.gt(integer(1)))))
            .named("differing");
    Expr isUnread = FALSE;
    if (read != null) {
      Relation seen = typed(read, match(read, spec), spec).groupBy(keys, countRows().as(FOUND));
      found = found.leftJoin(seen.as(SEEN), SEEN.matches(keys));
      isUnread = FOUND.gt(SEEN.of(FOUND).orElse(none));
    }
    found =
        found
            .with(FOUND.eq(none).as(GONE_KEY), isUnread.as(UNREAD))
            .select(Field.concat(keys, GONE_KEY, UNREAD))
            .materialize("differences");
    // An erased key stays out until the source changes it.
    this.differences =
        Keys.notErased(layout, layout.table().erasures(), found, layout.date(BusinessDate.DAWN));
  }

  /**
   * The source's rows joined with the open keys. Grouping them all would cost three times the join,
   * so those that simply match are left out, unless the counts show that some open key has several.
   */
  private Relation suspects(Relation source, Relation stored) {
    List<Field> keys = layout.keys();
    Relation rows = source.select(Field.concat(keys, OP)).materialize("source_keys");
    Relation joined =
        rows.fullJoin(stored.as(STORED), STORED.matches(keys))
            .with(
                OP.isNotNull().cast(FOUND.type()).as(FOUND),
                OP.eq(Op.DELETE).orElse(FALSE).cast(MARKED.type()).as(MARKED),
                STORED.of(keys.getFirst()).isNotNull().cast(HELD.type()).as(HELD))
            .with(keys, key -> key.orElse(STORED.of(key)).as(key))
            .select(Field.concat(keys, FOUND, MARKED, HELD));
    Relation odd = joined.where(FOUND.ne(HELD).or(MARKED.gt(integer(0)))).materialize("odd_keys");
    Expr surplus = sum(FOUND.minus(HELD));
    return rows.count() - stored.count() == odd.totals(surplus).number(surplus) ? odd : joined;
  }

  private ColumnMatch match(RawRows raw, BatchSpec spec) {
    return new ColumnMatch(warehouse.table(), raw.columns(), spec, new Progress());
  }

  /** A key that does not fit is NULL, and so unread. Reading its row then says what is wrong. */
  private static Relation typed(RawRows raw, ColumnMatch match, BatchSpec spec) {
    Definition definition = match.table().definition();
    Function<Map<RawColumn, Spelling>, Typing> typing =
        found -> new Typing(raw, match, spec, new Conversions(raw, match.table(), false, found));
    boolean hasTextKeys =
        raw.columns().stream()
            .anyMatch(
                column -> column.isText() && definition.lists(definition.key(), column.name()));
    return typing
        .apply(hasTextKeys ? typing.apply(Map.of()).conversions().findSpellings() : Map.of())
        .rows(false);
  }

  /**
   * Up to that many keys whose rows the pull must still read, each as the text of its columns. A
   * part that the source might spell otherwise is NULL.
   */
  public List<List<@Nullable String>> unread(int limit) {
    List<Field> keys = layout.keys();
    List<List<@Nullable String>> unread = new ArrayList<>();
    for (Row row : differences.where(UNREAD).limit(limit).fetch(keys)) {
      List<@Nullable String> parts = new ArrayList<>();
      for (int i = 0; i < keys.size(); i++) {
        ColumnType own = keyColumns.get(i).type();
        boolean verbatim =
            own.equals(keys.get(i).type()) || (own.isInteger() && keys.get(i).type().isInteger());
        parts.add(verbatim ? row.text(keys.get(i)).orElse(null) : null);
      }
      unread.add(parts);
    }
    return unread;
  }

  /** The open keys that the source no longer has, in the warehouse, if there are any. */
  public Optional<Relation> gone() {
    return inWarehouse(GONE_KEY);
  }

  /** The same, of the keys that the source has, and about which the table is wrong. */
  public Optional<Relation> disputed() {
    return inWarehouse(not(GONE_KEY));
  }

  private Optional<Relation> inWarehouse(Expr condition) {
    Relation keys = differences.where(condition).select(layout.keys());
    return keys.count() == 0 ? Optional.empty() : Optional.of(warehouse.toWarehouse(keys));
  }
}
