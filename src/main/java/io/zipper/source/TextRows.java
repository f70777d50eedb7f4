package io.zipper.source;

import io.zipper.local.LocalSession;
import io.zipper.local.Spool;
import io.zipper.problem.Code;
import io.zipper.problem.Limits;
import io.zipper.problem.Problem;
import io.zipper.sql.Field;
import io.zipper.stage.RawColumn;
import io.zipper.stage.RawRows;
import io.zipper.table.Definition;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Spools rows whose cells come by name and as text, as those of JSON and of change events do. A
 * column may first appear in any row.
 */
public final class TextRows implements Closeable {
  private final Function<String, Path> newFile;
  private final List<Field> leading;
  private final Map<String, Integer> positions = new HashMap<>();
  private final List<String> names = new ArrayList<>();
  private final List<TypeGuess> guesses = new ArrayList<>();
  private final List<String> segments = new ArrayList<>();
  private final List<@Nullable String> cells = new ArrayList<>();
  private final BitSet filled = new BitSet();
  private @Nullable Spool spool;
  private int spooledWidth;
  private long rows;

  /** Each row starts with the leading fields, which are Zipper's own. */
  public TextRows(Function<String, Path> newFile, List<Field> leading) {
    this.newFile = newFile;
    this.leading = leading;
  }

  /** Sets a cell of the current row, and returns what is known of its column's type. */
  public TypeGuess set(String name, @Nullable String text) {
    Integer position = positions.get(name);
    if (position == null) {
      position = addSpelling(name);
    }
    if (filled.get(position)) {
      throw Code.COLUMN_CLASH.because(
          "Row %d has the column %s twice. Remove one.".formatted(rows + 1, Problem.quote(name)));
    }
    filled.set(position);
    cells.set(position, text);
    return guesses.get(position);
  }

  private int addSpelling(String name) {
    Limits.checkColumns(positions.size() + 1);
    int position = 0;
    while (position < names.size()
        && !Definition.fold(names.get(position)).equals(Definition.fold(name))) {
      position++;
    }
    if (position == names.size()) {
      names.add(name);
      guesses.add(new TypeGuess());
      cells.add(null);
    }
    positions.put(name, position);
    return position;
  }

  /** Writes the current row. A column that it did not set is NULL. */
  public void endRow(String... leadingValues) throws IOException {
    if (spool == null || spooledWidth < names.size()) {
      endSegment();
      spool = new Spool(newFile.apply("csv"));
      spooledWidth = names.size();
    }
    for (String value : leadingValues) {
      spool.add(value);
    }
    for (int i = 0; i < spooledWidth; i++) {
      spool.add(filled.get(i) ? cells.get(i) : null);
    }
    spool.endRow();
    filled.clear();
    rows++;
  }

  public long rows() {
    return rows;
  }

  private void endSegment() throws IOException {
    if (spool != null) {
      segments.add("FROM " + spool.finish(Field.concat(leading, Grid.textFields(spooledWidth))));
    }
  }

  /** Ends the rows, which any session can then read. */
  public Function<LocalSession, RawRows> finish() throws IOException {
    endSegment();
    List<RawColumn> columns = new ArrayList<>();
    for (Field field : Grid.textFields(names.size())) {
      columns.add(guesses.get(columns.size()).column(names.get(columns.size()), field.name()));
    }
    String query =
        segments.isEmpty() ? "SELECT 1 WHERE FALSE" : String.join(" UNION ALL BY NAME ", segments);
    return local -> new RawRows(local, "(" + query + ")", columns);
  }

  @Override
  public void close() throws IOException {
    if (spool != null) {
      spool.close();
    }
  }
}
