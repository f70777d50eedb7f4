package io.zipper.console;

import static java.util.Objects.requireNonNull;

import io.zipper.run.Run;
import io.zipper.table.BusinessDate;
import io.zipper.table.Table;
import io.zipper.table.Timeline;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Three months of a table's days, each loaded, missing or failed. */
record Calendar(List<Month> months, YearMonth earlier, YearMonth later) {
  private static final int MONTHS = 3;

  /** A month's days. The first falls in that column of a week that starts on Monday. */
  record Month(LocalDate first, int firstColumn, List<Day> days) {}

  /**
   * One day.
   *
   * @param state full, incremental, failed, missing, or none where no load is due
   * @param date what a link to the day asks for: below a day's grain, its last loaded date
   */
  record Day(LocalDate day, String state, String date) {}

  static Calendar of(Table table, List<Run> runs, @Nullable YearMonth lastMonth, Instant now) {
    LocalDate today = LocalDate.ofInstant(now, table.definition().zone());
    YearMonth last =
        lastMonth == null
            ? YearMonth.from(
                table
                    .batches()
                    .newest()
                    .map(date -> table.timeline().start(date).toLocalDate())
                    .orElse(today))
            : lastMonth;
    Set<String> failed =
        runs.stream()
            .filter(run ->
                !run.dryRun()
                    && run.date() != null
                    && (run.kind() == Run.Kind.FULL || run.kind() == Run.Kind.INCREMENTAL))
            .collect(Collectors.toMap(Run::date, run -> run, (newer, older) -> newer))
            .values()
            .stream()
            .filter(run -> run.status() == Run.Status.FAILED)
            .map(run -> requireNonNull(run.date()))
            .filter(date -> table.batches().at(table.timeline().parse(date)).isEmpty())
            .map(date -> date.substring(0, "2024-03-01".length()))
            .collect(Collectors.toSet());
    List<Month> months = new ArrayList<>();
    for (YearMonth month = last.minusMonths(MONTHS - 1);
        !month.isAfter(last);
        month = month.plusMonths(1)) {
      LocalDate first = month.atDay(1);
      months.add(
          new Month(
              first,
              first.getDayOfWeek().getValue(),
              first
                  .datesUntil(first.plusMonths(1))
                  .map(day -> day(table, day, failed.contains(day.toString()), today))
                  .toList()));
    }
    return new Calendar(months, last.minusMonths(MONTHS), last.plusMonths(MONTHS));
  }

  private static Day day(Table table, LocalDate day, boolean failed, LocalDate today) {
    Timeline timeline = table.timeline();
    BusinessDate start = timeline.dateOf(day.atStartOfDay());
    Optional<BusinessDate> last =
        table
            .batches()
            .before(timeline.dateOf(day.plusDays(1).atStartOfDay()), timeline)
            .filter(date -> !date.isBefore(start));
    if (last.isPresent() && !failed) {
      return new Day(
          day, table.batches().at(last.get()).orElseThrow().kind(), table.show(last.get()));
    }
    boolean due =
        day.isBefore(today) && table.batches().oldest().filter(start::isAfter).isPresent();
    return new Day(day, failed ? "failed" : due ? "missing" : "none", table.show(start));
  }
}
