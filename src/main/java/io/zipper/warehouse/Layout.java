package io.zipper.warehouse;

import static io.zipper.sql.Sql.allOf;
import static io.zipper.sql.Sql.commas;

import io.zipper.problem.Code;
import io.zipper.sql.Dialect;
import io.zipper.sql.Field;
import io.zipper.table.BusinessDate;
import io.zipper.table.ColumnType;
import io.zipper.table.DateRange;
import io.zipper.table.Definition;
import io.zipper.table.Grain;
import io.zipper.table.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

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
  public static final int FORMAT = 1;

  public static final Field OP = new Field("op", ColumnType.INT);
  public static final Field ORIGIN = new Field("origin", ColumnType.INT);

  /** The entry counts for its date and key. Others were overtaken, and are only in the journal. */
  public static final Field LIVE = new Field("live", ColumnType.BOOLEAN);

  /** The revision that brought the entry. */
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

  private final Table table;
  private final List<Field> keys;
  private final List<Field> values;
  private final List<Field> overwritten;
  private final List<Field> originals;
  private final List<Field> unversioned;

  public Layout(Table table) {
    this.table = table;
    Definition definition = table.definition();
    this.keys = table.keys().stream().map(Field::of).toList();
    this.values =
        table.columns().stream().map(Field::of).filter(field -> !keys.contains(field)).toList();
    this.overwritten = listed(definition.overwrite());
    this.originals = listed(definition.original());
    this.unversioned =
        Field.concat(Field.concat(overwritten, originals), listed(definition.untracked()));
  }

  /** Refuses what a later release stored, which this one could only misread. */
  public static void checkFormat(int stored) {
    if (stored > FORMAT) {
      throw Code.WAREHOUSE_FAILED.because(
          "The warehouse is stored in format %d, and this build reads up to format %d. Run the newer Zipper that wrote it."
              .formatted(stored, FORMAT));
    }
  }

  private List<Field> listed(List<String> names) {
    return table.columns().stream()
        .filter(column -> table.definition().lists(names, column.name()))
        .map(Field::of)
        .toList();
  }

  public Table table() {
    return table;
  }

  /** A table has storage from the first load that shows its columns. */
  public boolean isStored() {
    return !keys.isEmpty();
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

  /** The columns whose change starts a version. */
  public List<Field> tracked() {
    return values.stream().filter(field -> !unversioned.contains(field)).toList();
  }

  /** The columns whose change starts a state, but no version. */
  public List<Field> unversioned() {
    return unversioned;
  }

  public List<Field> overwritten() {
    return overwritten;
  }

  public List<Field> originals() {
    return originals;
  }

  /** Where a state keeps the first non-NULL value so far of a type 0 column. */
  public static Field first(Field original) {
    return original.prefixed("first_");
  }

  public List<Field> firsts() {
    return originals.stream().map(Layout::first).toList();
  }

  /** All that an entry or a state holds about its key. */
  public List<Field> content() {
    return Field.concat(values, CHANGED_AT, SEQ);
  }

  public boolean keepsGoneStates() {
    return !table.definition().overwrite().isEmpty() || !table.definition().original().isEmpty();
  }

  /** Whether the same log gives other states under that layout. */
  public boolean derivesUnlike(Layout other) {
    return keepsGoneStates() != other.keepsGoneStates()
        || !Field.list(overwritten).equals(Field.list(other.overwritten))
        || !Field.list(originals).equals(Field.list(other.originals))
        || !Field.list(unversioned).equals(Field.list(other.unversioned));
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

  /** The fields of a staged batch: those of the log, less the two that a write adds. */
  public List<Field> batch() {
    return Field.concat(Field.concat(keys, content()), dt(), OP, LIVE, ORDINAL, MARK);
  }

  public List<Field> fields(Part part) {
    return part == Part.LOG
        ? Field.concat(batch(), ORIGIN, ARRIVAL)
        : Field.concat(
            Field.concat(Field.concat(keys, content()), firsts()),
            GONE,
            opened(),
            since(),
            till(),
            CLOSES);
  }

  /** The fields for which the log has at most one live entry. */
  public List<Field> slot() {
    return Field.concat(keys, dt());
  }

  /** The fields that tell a row from every other of its part. */
  public List<Field> identity(Part part) {
    return switch (part) {
      case LOG -> Field.concat(slot(), ARRIVAL, ORDINAL);
      case OPEN -> keys;
      case CLOSED -> Field.concat(keys, till());
    };
  }

  /** The date by which a part's rows are filed, and by which reads of it are pruned. */
  public Field filedBy(Part part) {
    return part == Part.LOG ? dt() : till();
  }

  /** The condition that a field's date lies in the range. */
  public String within(Field date, DateRange range, Dialect sql) {
    List<String> bounds = new ArrayList<>();
    if (range.from().isAfter(BusinessDate.DAWN)) {
      bounds.add(date + " >= " + sql.date(range.from(), grain()));
    }
    if (range.to().isBefore(BusinessDate.OPEN)) {
      bounds.add(date + " <= " + sql.date(range.to(), grain()));
    }
    return allOf(bounds, bound -> bound);
  }

  /** A relation that shows rows stored in another layout of this table as this layout's. */
  public String present(Layout stored, Part part, String relation, String condition, Dialect sql) {
    Map<String, Field> had = new HashMap<>();
    stored.fields(part).forEach(field -> had.put(field.name(), field));
    // A column that has just become type 0 starts from its own value.
    originals.forEach(
        field -> had.computeIfAbsent(first(field).name(), name -> had.get(field.name())));
    String columns =
        commas(
            fields(part),
            field -> {
              Field old = had.get(field.name());
              if (field.equals(old)) {
                return field.name();
              }
              return (old == null
                      ? sql.nullOf(field.type())
                      : sql.widen(old.name(), old.type(), field.type()))
                  + " AS "
                  + field;
            });
    return "(SELECT " + columns + " FROM " + relation + " WHERE " + condition + ")";
  }

  /** A relation with a part's fields and no rows. */
  public String nothing(Part part, Dialect sql) {
    return "(SELECT "
        + commas(fields(part), field -> sql.nullOf(field.type()) + " AS " + field)
        + " FROM (SELECT 1 AS one) seed WHERE one = 0)";
  }
}
