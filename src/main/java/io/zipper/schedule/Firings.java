package io.zipper.schedule;

import static java.util.Objects.requireNonNull;

import io.zipper.load.JointLoads;
import io.zipper.load.LoadOptions;
import io.zipper.problem.Problem;
import io.zipper.run.Backoff;
import io.zipper.run.Cron;
import io.zipper.run.Notes;
import io.zipper.run.Run;
import io.zipper.table.BusinessDate;
import io.zipper.table.Definition;
import io.zipper.table.Schedule;
import io.zipper.table.Table;
import io.zipper.table.Timeline;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The firings of one table's or group's schedule. */
final class Firings {
  private static final Logger LOG = LoggerFactory.getLogger(Firings.class);
  private static final int MOST_DATES_MADE_UP = 100;
  private static final String CALLER = "schedule";

  private final String name;
  private final Schedule schedule;
  private final Cron cron;
  private final Supplier<List<Table>> tables;
  private final Backoff retry = new Backoff(Duration.ofSeconds(10), Duration.ofMinutes(30));
  private volatile Instant next = Instant.MIN;
  private Instant failedThrough = Instant.MIN;

  Firings(String name, Schedule schedule, ZoneId zone, Supplier<List<Table>> tables) {
    this.name = name;
    this.schedule = schedule;
    this.cron = Cron.of(schedule, zone);
    this.tables = tables;
  }

  boolean isLike(Firings other) {
    return schedule.equals(other.schedule) && cron.zone().equals(other.cron.zone());
  }

  boolean mayBeDue(Instant now) {
    return !now.isBefore(next) && retry.isDue(now);
  }

  /**
   * Fires for every time since the last that succeeded, of which the ledger has a note. No other
   * instance may meanwhile.
   */
  void fireIfDue(Instant now, Notes notes, JointLoads loads) {
    try {
      Optional<Instant> last = notes.find(Notes.Kind.FIRING, name, Instant.class);
      if (last.isPresent() && cron.after(last.get()).isAfter(now)) {
        next = cron.after(last.get());
      } else if (last.isEmpty() || fire(last.get(), now, loads)) {
        notes.put(Notes.Kind.FIRING, name, now);
        next = cron.after(now);
        retry.succeeded();
      } else {
        failedThrough = now;
        retry.failed(now);
      }
    } catch (RuntimeException e) {
      LOG.warn("The schedule of {} could not fire: {}", name, Problem.from(e).code().slug());
      retry.failed(now);
    }
  }

  private boolean fire(Instant last, Instant now, JointLoads loads) {
    // A retry leaves out what the failed firing did load.
    boolean repeats = cron.after(failedThrough.isAfter(last) ? failedThrough : last).isAfter(now);
    boolean succeeded = true;
    Map<Instant, List<JointLoads.Part>> byDate = new TreeMap<>();
    for (Table table : tables.get()) {
      List<BusinessDate> dates = datesOf(table.timeline(), last, now);
      for (BusinessDate date : dates) {
        boolean isLoaded = table.batches().at(date).isPresent();
        if (date.equals(dates.getLast()) ? !(repeats && isLoaded) : !isLoaded && showsPast(table)) {
          byDate
              .computeIfAbsent(table.timeline().start(date).toInstant(), _ -> new ArrayList<>())
              .add(
                  new JointLoads.Part(
                      table, date, date.equals(dates.getLast()) ? schedule.fullEvery() : null));
        }
      }
    }
    for (List<JointLoads.Part> parts : byDate.values()) {
      succeeded &=
          loads.run(parts, LoadOptions.NONE, CALLER).stream()
              .allMatch(run -> run.status() == Run.Status.SUCCEEDED);
    }
    return succeeded;
  }

  /**
   * For each firing, the last date that was over. If one is late, it loads the last that is over
   * now too.
   */
  private List<BusinessDate> datesOf(Timeline timeline, Instant last, Instant now) {
    Instant earliest =
        now.minus(timeline.grain().unit().getDuration().multipliedBy(MOST_DATES_MADE_UP));
    Set<BusinessDate> dates = new LinkedHashSet<>();
    for (Instant firing = cron.after(last.isAfter(earliest) ? last : earliest);
        !firing.isAfter(now); ) {
      dates.add(timeline.previous(timeline.dateOf(firing)));
      firing =
          cron.after(
              timeline.start(timeline.next(timeline.dateOf(firing))).toInstant().minusMillis(1));
    }
    dates.add(timeline.previous(timeline.dateOf(now)));
    return List.copyOf(dates);
  }

  /** Whether its source can still say what an earlier date's rows were. */
  private static boolean showsPast(Table table) {
    Definition definition = table.definition();
    return requireNonNull(definition.source()).showsAnyDate()
        || (!definition.changedAt().isEmpty() && table.batches().newest().isPresent());
  }
}
