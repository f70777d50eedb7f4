package io.zipper.history;

import static io.zipper.sql.Sql.TRUE;
import static io.zipper.sql.Sql.bigint;
import static io.zipper.sql.Sql.constant;
import static io.zipper.sql.Sql.nullOf;
import static java.util.Objects.requireNonNull;

import io.zipper.problem.Code;
import io.zipper.sql.Alias;
import io.zipper.sql.Assignment;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.table.BusinessDate;
import io.zipper.table.Column;
import io.zipper.table.ColumnType;
import io.zipper.table.DateRange;
import io.zipper.table.Grain;
import io.zipper.table.Policy;
import io.zipper.table.Table;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The fields in which a table is stored, the same in every warehouse.
 *
 * <p>A <em>state</em> is a stretch of dates over which nothing about a key changed, tracked or not.
 * A version is one or more states in a row, and the last of them stands for it. Keeping states lets
 * any write start from the day before its date, however long the history. Type 1 and type 0 values
 * are read from a key's open state, so changing one never rewrites closed rows; for their sake a
 * table that has such columns also keeps the states in which a key is {@link #GONE}.
 */
public final class Layout {
  /** The version of this layout and of the stored {@link Table}. */
  public static final int FORMAT = 2;

  public static final Field OP = new Field("op", ColumnType.INT);
  public static final Field ORIGIN = new Field("origin", ColumnType.INT);

  /** The entry counts for its date and key. Others were overtaken, and are only in the journal. */
  public static final Field LIVE = new Field("live", ColumnType.BOOLEAN);

  /** The revision that brought the entry, or the id of a change set. */
  public static final Field ARRIVAL = new Field("arrival", ColumnType.BIGINT);

  /** Orders the entries of one key that arrived together. */
  public static final Field ORDINAL = new Field("ordinal", ColumnType.BIGINT);

  /** Tells a change event from an earlier one with the same values and time. */
  public static final Field MARK = new Field("mark", ColumnType.STRING);

  public static final Field CHANGED_AT = new Field("changed_at", ColumnType.TIMESTAMP);

  /** The sequence value or log position, spelled so that it sorts as text. */
  public static final Field SEQ = new Field("seq", ColumnType.STRING);

  public static final Field GONE = new Field("gone", ColumnType.BOOLEAN);

  /** The state is the last of its version. */
  public static final Field CLOSES = new Field("closes", ColumnType.BOOLEAN);

  /** The condition that an entry puts its key. */
  public static final Expr PUTS = OP.eq(Op.PUT);

  private final Table table;
  private final List<Field> keys;
  private final List<Field> values = new ArrayList<>();
  private final Map<Field, Field> carriedFrom = new LinkedHashMap<>();
  private final Map<Policy, List<Field>> byPolicy = new EnumMap<>(Policy.class);

  public Layout(Table table) {
    this.table = table;
    this.keys = table.keys().stream().map(Field::of).toList();
    for (Column column : table.columns()) {
      Policy policy = Policy.of(table.definition(), column.name());
      byPolicy.computeIfAbsent(policy, _ -> new ArrayList<>()).add(Field.of(column));
      if (policy != Policy.KEY) {
        values.add(Field.of(column));
      }
    }
    columns(Policy.ORIGINAL).forEach(column -> carriedFrom.put(first(column), column));
  }

  /** Refuses what a later release stored, which this one could only misread. */
  public static void checkFormat(int stored) {
    if (stored > FORMAT) {
      throw Code.WAREHOUSE_FAILED.because(
          "The warehouse is stored in format %d, and this build reads up to format %d. Run the newer Zipper that wrote it."
              .formatted(stored, FORMAT));
    }
  }

  public Table table() {
    return table;
  }

  /** A table has storage from the first load that shows its columns. */
  public boolean isStored() {
    return !keys.isEmpty();
  }

  /** The parts that the table has. */
  public Set<Part> parts() {
    if (!isStored()) {
      return EnumSet.noneOf(Part.class);
    }
    return EnumSet.range(
        Part.LOG, table.replication().backlog() == null ? Part.CLOSED : Part.CHANGED);
  }

  public Grain grain() {
    return table.definition().grain();
  }

  public List<Field> keys() {
    return keys;
  }

  /** The columns that are not keys. */
  public List<Field> values() {
    return values;
  }

  public List<Field> columns(Policy policy) {
    return byPolicy.getOrDefault(policy, List.of());
  }

  /**
   * The columns whose change starts a state, but no version. So does a new change time or sequence.
   */
  public List<Field> unversioned() {
    Set<Field> tracked = Set.copyOf(columns(Policy.TRACKED));
    return values.stream().filter(field -> !tracked.contains(field)).toList();
  }

  /** Where a state keeps the first non-NULL value so far of a type 0 column. */
  public static Field first(Field original) {
    return new Alias("first").of(original);
  }

  /** The fields that a state derives from a column's earlier values, and hands on to the next. */
  public List<Field> carried() {
    return List.copyOf(carriedFrom.keySet());
  }

  /** The column from whose value a carried field starts. */
  public Field columnOf(Field carried) {
    return requireNonNull(carriedFrom.get(carried));
  }

  /** All that an entry or a state holds about its key. */
  public List<Field> content() {
    return Field.concat(values, CHANGED_AT, SEQ);
  }

  /**
   * Whether some policy {@link Policy#showsLatest}. A deleted key then needs a latest state too.
   */
  public boolean keepsGoneStates() {
    return Stream.of(Policy.values())
        .anyMatch(
            policy -> policy.showsLatest() && !policy.columnsIn(table.definition()).isEmpty());
  }

  /** Whether the same log gives other states under that layout. */
  public boolean derivesUnlike(Layout other) {
    return keepsGoneStates() != other.keepsGoneStates()
        || Stream.of(Policy.values())
            .anyMatch(
                policy -> !Field.list(columns(policy)).equals(Field.list(other.columns(policy))));
  }

  /** The date of a log entry. */
  public Field dt() {
    return new Field("dt", grain().type());
  }

  /** The date on which a state began. */
  public Field since() {
    return new Field("since", grain().type());
  }

  /** The first date on which a state no longer held. */
  public Field till() {
    return new Field("till", grain().type());
  }

  /** The date on which a state's version began. */
  public Field opened() {
    return new Field("opened", grain().type());
  }

  public Expr date(BusinessDate date) {
    return constant(grain().type(), sql -> sql.date(date, grain()));
  }

  /** The date in which a wall time falls. */
  public Expr dateOf(Expr wall) {
    return wall.map(grain().type(), (sql, time) -> sql.dateOf(time, table.timeline()));
  }

  /** The condition that a date lies in the range. */
  public Expr within(Expr date, DateRange range) {
    return (range.from().isAfter(BusinessDate.DAWN) ? date.ge(date(range.from())) : TRUE)
        .and(range.to().isBefore(BusinessDate.OPEN) ? date.le(date(range.to())) : TRUE);
  }

  /** The fields of a staged batch: those of the log, less the two that a write adds. */
  public List<Field> batch() {
    return Field.concat(keys, content(), dt(), OP, LIVE, ORDINAL, MARK);
  }

  /** Keys with their content as a batch's rows, where Zipper makes those and no source did. */
  public Relation made(Relation contents, Expr op, Expr date, Field... carried) {
    return contents
        .with(
            op.as(OP),
            date.as(dt()),
            TRUE.as(LIVE),
            bigint(0).as(ORDINAL),
            nullOf(MARK.type()).as(MARK))
        .select(Field.concat(batch(), carried));
  }

  /** The same, of keys alone. */
  public Relation bare(Relation keysAlone, Op op, Expr date, Field... carried) {
    return made(
        keysAlone.with(content(), field -> nullOf(field.type()).as(field)), op, date, carried);
  }

  public List<Field> fields(Part part) {
    return switch (part) {
      case LOG -> Field.concat(batch(), ORIGIN, ARRIVAL);
      case OPEN, CLOSED ->
          Field.concat(
              Field.concat(keys, content()), carried(), GONE, opened(), since(), till(), CLOSES);
      case CHANGED -> Field.concat(keys, opened(), till(), ARRIVAL);
    };
  }

  /** The key and the date, for which the log has at most one live entry. */
  public List<Field> slot() {
    return Field.concat(keys, dt());
  }

  /** The fields that tell a row from every other of its part, or a key's rows of one change set. */
  public List<Field> identity(Part part) {
    return switch (part) {
      case LOG -> Field.concat(slot(), ARRIVAL, ORDINAL);
      case OPEN -> keys;
      case CLOSED -> Field.concat(keys, till());
      case CHANGED -> Field.concat(keys, ARRIVAL);
    };
  }

  /**
   * The date by which a part's rows are filed, and by which reads of it are pruned. A part that has
   * none is filed whole under {@link BusinessDate#OPEN}.
   */
  public Optional<Field> filedBy(Part part) {
    return switch (part) {
      case LOG -> Optional.of(dt());
      case CLOSED -> Optional.of(till());
      case OPEN, CHANGED -> Optional.empty();
    };
  }

  /**
   * The rows that a part files under these dates, from rows stored in another layout of this table.
   */
  public Relation present(Layout stored, Part part, Relation rows, DateRange filed) {
    Map<String, Field> had = new HashMap<>();
    stored.fields(part).forEach(field -> had.put(field.name(), field));
    // A column that has just been given its policy starts from its own value.
    carriedFrom.forEach(
        (carried, column) -> had.computeIfAbsent(carried.name(), _ -> had.get(column.name())));
    List<Assignment> changed = new ArrayList<>();
    for (Field field : fields(part)) {
      Field old = had.get(field.name());
      if (old == null) {
        changed.add(nullOf(field.type()).as(field));
      } else if (!old.equals(field)) {
        changed.add(
            old.map(field.type(), (sql, value) -> sql.widen(value, old.type(), field.type()))
                .as(field));
      }
    }
    return rows.where(filedBy(part).map(date -> within(date, filed)).orElse(TRUE))
        .with(changed)
        .select(fields(part));
  }
}
