package io.zipper.publish.target;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.zipper.sql.Field;
import io.zipper.table.ColumnType;
import io.zipper.table.Definition;
import io.zipper.table.Publish;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The columns of a copy, and how it shows dates. A table that has had no load has no columns.
 *
 * @param style all else that decides how a version is shown
 */
public record CopyShape(List<CopyColumn> columns, String style) {
  public static final CopyShape NONE = new CopyShape(List.of(), "");
  public static final Field IS_CURRENT = Field.flag(Publish.IS_CURRENT);
  public static final Field VERSION_ID = new Field(Publish.VERSION_ID, ColumnType.STRING);

  // MySQL's limit.
  private static final int MOST_INDEXED = 16;

  /**
   * A column of a copy.
   *
   * @param stored names the field that holds its values in the warehouse, and outlasts a rename
   * @param place in the index of keys, from one; zero if it is not in it
   * @param blank it has only held NULLs
   */
  public record CopyColumn(String stored, ColumnType type, String name, int place, boolean blank) {
    public static CopyColumn of(Field field, String name, int place, boolean blank) {
      return new CopyColumn(field.name(), field.type(), name, place, blank);
    }

    Field field() {
      return new Field(stored, type);
    }
  }

  public List<Field> fields() {
    return columns.stream().map(CopyColumn::field).toList();
  }

  /** The columns by which one key's versions are found, in order. */
  List<CopyColumn> indexed() {
    return columns.stream()
        .filter(column -> column.place() > 0)
        .sorted(Comparator.comparingInt(CopyColumn::place))
        .limit(MOST_INDEXED)
        .toList();
  }

  /** Its column that has the same values as one of another shape. */
  Optional<CopyColumn> counterpart(CopyColumn other) {
    return columns.stream().filter(column -> column.field().equals(other.field())).findFirst();
  }

  /** Its columns that the other shape lacks. */
  List<CopyColumn> without(CopyShape other) {
    Set<Field> others = Set.copyOf(other.fields());
    return columns.stream().filter(column -> !others.contains(column.field())).toList();
  }

  /**
   * Whether a copy of an earlier shape keeps its rows, as columns are dropped, renamed and added.
   */
  public boolean follows(CopyShape earlier) {
    Set<String> stored = fields().stream().map(Field::name).collect(toSet());
    Map<String, Field> named =
        columns.stream()
            .collect(toMap(column -> Definition.fold(column.name()), CopyColumn::field));
    Set<CopyColumn> dropped = Set.copyOf(earlier.without(this));
    return style.equals(earlier.style)
        && earlier.columns.stream()
            .allMatch(old ->
                dropped.contains(old)
                    ? old.place() == 0 && (old.blank() || !stored.contains(old.field().name()))
                    : named
                        .getOrDefault(Definition.fold(old.name()), old.field())
                        .equals(old.field()));
  }
}
