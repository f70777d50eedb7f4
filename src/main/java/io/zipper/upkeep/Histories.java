package io.zipper.upkeep;

import static io.zipper.sql.Sql.commas;

import io.zipper.engine.Engine;
import io.zipper.engine.Keys;
import io.zipper.engine.Upkeep;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.progress.Progress;
import io.zipper.query.Literals;
import io.zipper.run.Ledger;
import io.zipper.run.Order;
import io.zipper.run.Outcome;
import io.zipper.run.Run;
import io.zipper.run.Runner;
import io.zipper.run.Ticket;
import io.zipper.run.Turn;
import io.zipper.sql.Dialect;
import io.zipper.sql.Field;
import io.zipper.table.Batches;
import io.zipper.table.BusinessDate;
import io.zipper.table.Counts;
import io.zipper.table.DateRange;
import io.zipper.table.Erasure;
import io.zipper.table.Table;
import io.zipper.warehouse.Change;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Writing;
import java.time.Clock;
import java.util.List;
import org.springframework.stereotype.Service;

/** Orders the runs that work on a table's whole history. */
@Service
class Histories {
  private final Runner runner;
  private final Ledger ledger;
  private final Reclaiming reclaiming;
  private final Clock clock;

  Histories(Runner runner, Ledger ledger, Reclaiming reclaiming, Clock clock) {
    this.reclaiming = reclaiming;
    this.runner = runner;
    this.ledger = ledger;
    this.clock = clock;
  }

  Ticket verify(Table table, String caller) {
    return runner.submit(
        new Order(table, Run.Kind.VERIFY, null, false, caller, Histories::verify, null));
  }

  Ticket purge(Table table, BusinessDate date, String caller) {
    return runner.submit(
        new Order(
            table,
            Run.Kind.PURGE,
            DateRange.of(date),
            false,
            caller,
            turn -> purge(turn, date),
            null));
  }

  Ticket erase(Table table, List<String> key, String caller) {
    return runner.submit(
        new Order(table, Run.Kind.ERASE, null, false, caller, turn -> erase(turn, key), null));
  }

  private static Outcome verify(Turn turn) {
    turn.progress().enter(Progress.Phase.CHECKING);
    List<String> findings = Upkeep.verify(turn.warehouse());
    if (!findings.isEmpty()) {
      throw Code.HISTORY_DAMAGED.because(
          String.join(" ", findings)
              + " The tables were changed from outside Zipper. Restore a backup.");
    }
    long versions = turn.table().size().versions();
    return new Outcome(new Counts(versions, 0, 0, 0, versions), null);
  }

  private Outcome purge(Turn turn, BusinessDate date) {
    Table table = turn.table();
    Batches batches =
        Engine.withTrueNewestEvent(turn.warehouse(), table.batches(), BusinessDate.OPEN);
    if (batches.horizon().isEmpty()
        || (batches.purgedThrough() != null && !date.isAfter(batches.purgedThrough()))) {
      turn.progress().warn("There is nothing left to purge through " + table.show(date) + ".");
      return Outcome.NOTHING;
    }
    table.checkWritable(DateRange.of(date), clock.instant());
    // Folding dates that are still to be loaded would refuse their loads for ever.
    BusinessDate through = date.min(batches.horizon().orElseThrow());
    if (through.isBefore(date)) {
      turn.progress()
          .warn(
              "The history ends on "
                  + table.show(through)
                  + ", so it was purged through that date.");
    }
    return remove(turn, Upkeep.purge(turn.warehouse(), through));
  }

  private Outcome erase(Turn turn, List<String> key) {
    Table table = turn.table();
    Writing warehouse = turn.warehouse();
    Dialect sql = warehouse.bench().dialect();
    List<Field> fields = new Layout(table).keys();
    // The refusal must not put the key in the ledger.
    Problem unknown =
        Code.NO_SUCH_KEY.because(
            "The table has never had that key. Letter case and spaces matter.");
    List<String> literals;
    try {
      literals = Literals.ofKey(warehouse, sql, key);
    } catch (Problem e) {
      throw e.code() == Code.NO_SUCH_KEY ? unknown : e;
    }
    String row =
        "(SELECT "
            + commas(fields, field -> literals.get(fields.indexOf(field)) + " AS " + field)
            + ")";
    // First, so that no kill can leave the erasure committed and its bytes forgotten.
    reclaiming.noteErasure();
    String digest =
        warehouse
            .bench()
            .one(
                "SELECT " + Keys.digest(sql, fields) + " FROM " + row,
                result -> result.getString(1));
    Table next = table.with(new Erasure(digest, table.timeline().dateOf(clock.instant()), null));
    Change change = Upkeep.erase(warehouse, next, Literals.isKey(warehouse, key));
    // Asking twice is harmless, so that a retry does not fail.
    if (change.edits().isEmpty()
        && warehouse
                .bench()
                .count(
                    Keys.notErased(
                        sql,
                        table,
                        table.erasures(),
                        row,
                        sql.date(BusinessDate.DAWN, table.definition().grain())))
            > 0) {
      // A refused load may still have named it.
      ledger.scrubQuoting(table.name(), key);
      throw unknown;
    }
    // A message can quote the key's row without the key, or the key in another spelling.
    ledger.scrubAll(table.name());
    return remove(turn, change);
  }

  private static Outcome remove(Turn turn, Change change) {
    return turn.commit(
        change,
        new Outcome(
            new Counts(
                0, 0, 0, turn.table().size().versions() - change.table().size().versions(), 0),
            null));
  }
}
