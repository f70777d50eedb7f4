package io.zipper.schedule;

import static java.util.Objects.requireNonNull;

import io.zipper.catalog.Tables;
import io.zipper.group.Group;
import io.zipper.group.Groups;
import io.zipper.load.JointLoads;
import io.zipper.run.Leases;
import io.zipper.run.Notes;
import io.zipper.run.Runner;
import io.zipper.table.Table;
import io.zipper.table.TableName;
import io.zipper.warehouse.Warehouse;
import java.time.Clock;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.commons.codec.digest.DigestUtils;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;

/** Knows every table's and group's schedule, and fires those that are due. */
@Component
class Scheduler implements AutoCloseable {
  private final Warehouse warehouse;
  private final Groups groups;
  private final JointLoads loads;
  private final Notes notes;
  private final Leases leases;
  private final Clock clock;
  private final Map<String, Firings> schedules = new ConcurrentHashMap<>();
  private final Set<String> underWay = ConcurrentHashMap.newKeySet();
  private final ExecutorService threads =
      Executors.newFixedThreadPool(4, new CustomizableThreadFactory("schedule-"));

  private volatile boolean hasSearchedAll;

  Scheduler(
      Warehouse warehouse,
      Groups groups,
      JointLoads loads,
      Notes notes,
      Leases leases,
      Clock clock) {
    this.warehouse = warehouse;
    this.groups = groups;
    this.loads = loads;
    this.notes = notes;
    this.leases = leases;
    this.clock = clock;
  }

  /**
   * Finds those from before the start and, by the notes of their last firings, those that other
   * instances were given.
   */
  @Scheduled(fixedDelay = 1, timeUnit = TimeUnit.MINUTES)
  void search() {
    Set<String> names = new HashSet<>(notes.names(Notes.Kind.FIRING));
    names.addAll(schedules.keySet());
    if (!hasSearchedAll) {
      warehouse.names().forEach(table -> names.add("table " + table));
      groups.all().forEach(group -> names.add("group " + group.name()));
    }
    names.forEach(this::reread);
    hasSearchedAll = true;
  }

  @EventListener
  void onTable(Tables.Changed changed) {
    reread("table " + changed.table());
  }

  @EventListener
  void onGroup(Groups.Changed changed) {
    reread("group " + changed.group());
  }

  private synchronized Optional<Firings> reread(String name) {
    Optional<Firings> stored = read(name);
    if (stored.isEmpty()) {
      if (schedules.remove(name) != null) {
        notes.remove(Notes.Kind.FIRING, name);
      }
      return stored;
    }
    return Optional.of(
        schedules.merge(name, stored.get(), (known, fresh) -> known.isLike(fresh) ? known : fresh));
  }

  private Optional<Firings> read(String name) {
    TableName own = new TableName(name.substring(name.indexOf(' ') + 1));
    if (name.startsWith("group ")) {
      return groups
          .find(own)
          .map(Group::definition)
          .filter(group -> group.schedule() != null)
          .map(group ->
              new Firings(
                  name,
                  requireNonNull(group.schedule()),
                  group.zone(clock.getZone()),
                  () -> groups.refresh(own)));
    }
    return warehouse
        .find(own)
        .map(Table::definition)
        .filter(table -> table.schedule() != null)
        .map(table ->
            new Firings(
                name,
                requireNonNull(table.schedule()),
                table.zone(),
                () -> List.of(warehouse.get(own))));
  }

  @Scheduled(fixedDelay = 500, timeUnit = TimeUnit.MILLISECONDS)
  void fireDue() {
    schedules.forEach((name, firings) -> {
      if (firings.mayBeDue(clock.instant()) && underWay.add(name)) {
        threads.execute(() -> {
          Runner.quietly("fire the schedule of " + name, () -> fire(name));
          underWay.remove(name);
        });
      }
    });
  }

  private void fire(String name) {
    String lease = "(" + DigestUtils.sha256Hex(name) + ")";
    if (leases.tryAcquire(lease)) {
      try {
        reread(name).ifPresent(firings -> firings.fireIfDue(clock.instant(), notes, loads));
      } finally {
        leases.release(lease);
      }
    }
  }

  @Override
  public void close() {
    threads.shutdown();
  }
}
