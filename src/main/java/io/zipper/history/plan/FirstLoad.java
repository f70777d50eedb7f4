package io.zipper.history.plan;

import static io.zipper.history.Layout.GONE;
import static io.zipper.history.Layout.LIVE;
import static io.zipper.history.Layout.OP;
import static io.zipper.history.Layout.PUTS;
import static io.zipper.history.plan.KeyEffect.EFFECT;
import static io.zipper.sql.Sql.TRUE;
import static io.zipper.sql.Sql.not;

import io.zipper.history.Change;
import io.zipper.history.Layout;
import io.zipper.history.Op;
import io.zipper.history.Part;
import io.zipper.history.StoredHistory;
import io.zipper.sql.Relation;
import io.zipper.table.BusinessDate;
import io.zipper.table.Effect;
import io.zipper.table.Table;
import java.util.function.Supplier;

/** A table's first write. With no state to compare with and none to take out, nothing is joined. */
final class FirstLoad {

  private final StoredHistory history;
  private final Layout layout;
  private final Write write;
  private final StagedBatch batch;
  private final Replay replay;
  private final Counters counters = new Counters();

  FirstLoad(StoredHistory history, Write write) {
    this.history = history;
    this.layout = history.layout();
    this.write = write;
    this.batch = write.staged();
    this.replay = new Replay(layout);
  }

  Plan plan() {
    return write.dates().isOneDate() ? ofOneDate() : ofManyDates();
  }

  /** Every row that puts a key is new. */
  private Plan ofOneDate() {
    long keys = batch.summary().entries() - batch.summary().deletes();
    Relation states =
        Step.startVersion(
            layout, batch.rows().where(LIVE.and(PUTS)), layout.date(BusinessDate.OPEN));
    ChangeBuilder change = new ChangeBuilder(history, counters, write.dates().from());
    change.addAll(Part.LOG, history.logged(batch.rows(), write.origin()));
    change.addAll(Part.OPEN, states);
    Change built = change.build(write.table());
    return plan(
        new Change(built.table().with(new Table.Size(keys, keys)), built.edits()),
        new Effect(keys, 0, 0),
        states);
  }

  private Plan ofManyDates() {
    Relation started = replayed(batch.rows());
    Supplier<Effect> counted = counters.effects(started);
    Relation states = replay.stored(started);
    return plan(store(states), counted.get(), states);
  }

  /** Replays only the doubtful keys. The others' versions are stored as they came. */
  Plan plan(ImportedVersions versions) {
    Relation started =
        replayed(versions.entries().semiJoin(versions.doubtfulKeys(), layout.keys()));
    Relation certain =
        versions.entries().antiJoin(versions.doubtfulKeys(), layout.keys()).named("certain");
    Relation states =
        replay
            .stored(started)
            .unionAll(Step.startVersion(layout, certain.where(PUTS), layout.till()));
    Counters.Counter replayedDeletes = counters.countIf(started, EFFECT.eq(KeyEffect.DELETED));
    Counters.Counter certainDeletes = counters.countIf(certain, OP.eq(Op.DELETE));
    Change change = store(states);
    // Each life of a key begins with an insert, and is still open or ends with a delete.
    Table.Size size = change.table().size();
    long deleted = replayedDeletes.total() + certainDeletes.total();
    long inserted = size.keys() + deleted;
    return plan(change, new Effect(inserted, size.versions() - inserted, deleted), states);
  }

  private Relation replayed(Relation rows) {
    return replay.states(replay.steps(history.noStates(), rows.where(LIVE))).materialize("states");
  }

  private Change store(Relation states) {
    ChangeBuilder change = new ChangeBuilder(history, counters, null);
    change.add(Part.LOG, batch.rows(), TRUE, rows -> history.logged(rows, write.origin()));
    change.states(states, TRUE);
    return change.build(write.table());
  }

  private Plan plan(Change change, Effect counted, Relation states) {
    Relation inserted =
        states
            .where(layout.till().eq(layout.date(BusinessDate.OPEN)).and(not(GONE)))
            .with(KeyEffect.INSERTED.as(EFFECT));
    return new Plan(
        change,
        batch.counts(counted, 0),
        new Effect(change.table().size().keys(), 0, 0),
        0,
        inserted);
  }
}
