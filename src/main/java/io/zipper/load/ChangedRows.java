package io.zipper.load;

import io.zipper.history.pull.HardDeletes;
import io.zipper.source.jdbc.Pull;
import io.zipper.source.jdbc.SourceView;
import io.zipper.sql.Relation;
import io.zipper.stage.BatchSpec;
import io.zipper.stage.RawColumn;
import io.zipper.stage.RawRows;
import io.zipper.stage.SourceKeys;
import io.zipper.table.BusinessDate;
import io.zipper.table.Definition;
import io.zipper.table.Table;
import io.zipper.warehouse.Reading;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a load has read. An incremental pull of a live source has to find out which rows those are.
 *
 * @param whole they are all the rows that the file or source has
 * @param later rows that changed after the date, and were not read
 * @param keys all the source's keys against the table's, if the pull looked at them
 */
record ChangedRows(RawRows rows, boolean whole, long later, Optional<SourceKeys> keys) {
  // With more, reading the whole table is about as quick, and kinder to the source's parser.
  private static final int MOST_KEYS_NAMED = 10_000;

  /** Rows that are all there is to read. */
  ChangedRows(RawRows rows) {
    this(rows, true, 0, Optional.empty());
  }

  static ChangedRows read(
      SourceView source, Reading warehouse, LoadRequest request, BatchSpec spec, Instant now) {
    Table table = warehouse.table();
    Definition definition = table.definition();
    BusinessDate date = request.dates().to();
    boolean newest = !table.batches().isBackdated(date);
    // Only then does the absence of a key from the source's present say something about the date.
    boolean comparesKeys =
        newest && !table.isBeforeYesterday(date, now) && !table.columns().isEmpty();
    int columnsRead =
        (request.replace() ? table.batches().without(date, table.timeline()) : table.batches())
            .columnsRead();
    Function<Table, Relation> expected =
        next -> new HardDeletes(warehouse, next, date, request.replace()).expected();
    if (definition.changedAt().isEmpty()
        || (newest
            && source.columns().stream().anyMatch(column -> isNew(table, column, columnsRead)))) {
      RawRows all = source.rows(null).rows();
      return new ChangedRows(
          all,
          true,
          0,
          comparesKeys
              ? Optional.of(new SourceKeys(warehouse, all, null, spec, expected))
              : Optional.empty());
    }
    Optional<LocalDateTime> from =
        table
            .batches()
            .watermarkFor(request.dates().from())
            .map(watermark -> watermark.minus(definition.lookback()));
    if (!comparesKeys || !definition.detectsHardDeletes()) {
      LocalDateTime end = table.timeline().wallEnd(date);
      return new ChangedRows(
          source.rows(new Pull.Window(from, Optional.of(end), newest)).rows(),
          false,
          source.countSince(end),
          Optional.empty());
    }
    RawRows allKeys = source.keys();
    // Rows from after the date are read too, or each new key among them would have to be asked for.
    RawRows changed = source.rows(new Pull.Window(from, Optional.empty(), true)).rows();
    SourceKeys keys = new SourceKeys(warehouse, allKeys, changed, spec, expected);
    List<List<@Nullable String>> unread = keys.unread(MOST_KEYS_NAMED + 1);
    RawRows rows =
        unread.isEmpty()
            ? changed
            : Optional.of(unread)
                .filter(few -> few.size() <= MOST_KEYS_NAMED)
                .flatMap(source::rowsOf)
                .map(changed::and)
                .orElseGet(() -> source.rows(null).rows());
    return new ChangedRows(rows, false, 0, Optional.of(keys));
  }

  /**
   * A column that no batch has read for every key has values in rows that did not change, such as
   * its default.
   */
  private static boolean isNew(Table table, RawColumn column, int columnsRead) {
    if (table.definition().lists(table.definition().exclude(), column.name())) {
      return false;
    }
    return table
        .column(column.name())
        .map(stored -> stored.id() > columnsRead && (columnsRead > 0 || table.gainedLater(stored)))
        .orElse(true);
  }
}
