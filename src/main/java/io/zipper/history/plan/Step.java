package io.zipper.history.plan;

import static io.zipper.history.Layout.CHANGED_AT;
import static io.zipper.history.Layout.CLOSES;
import static io.zipper.history.Layout.GONE;
import static io.zipper.history.Layout.OP;
import static io.zipper.history.Layout.PUTS;
import static io.zipper.history.Layout.SEQ;
import static io.zipper.history.plan.KeyEffect.EFFECT;
import static io.zipper.sql.Sql.TRUE;
import static io.zipper.sql.Sql.all;
import static io.zipper.sql.Sql.not;
import static io.zipper.sql.Sql.nullOf;
import static io.zipper.sql.Sql.when;

import io.zipper.history.Layout;
import io.zipper.history.Op;
import io.zipper.history.Part;
import io.zipper.sql.Alias;
import io.zipper.sql.Assignment;
import io.zipper.sql.Case;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.table.Policy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * The history rule itself: what an entry does, given the state of its key just before.
 *
 * <p>A step is a row with an entry's fields, and that earlier state under {@link #WAS}. {@link
 * Comparison} pairs the two by a join, and {@link Replay} by a window.
 */
final class Step {

  static final Alias WAS = new Alias("was");
  static final Field EXISTED = Field.flag("existed");
  static final Field STARTS_STATE = Field.flag("starts_state");
  static final Field STARTS_VERSION = Field.flag("starts_version");

  private Step() {}

  /** Adds to each step what it does. Each column is compared once. */
  static Relation judge(Layout layout, Relation steps) {
    Field tracked = Field.flag("same_tracked");
    Field unversioned = Field.flag("same_unversioned");
    Field order = Field.flag("same_order");
    Expr effect =
        when(not(changes(tracked.and(unversioned))), KeyEffect.UNCHANGED)
            .when(not(EXISTED), KeyEffect.INSERTED)
            .when(PUTS, KeyEffect.UPDATED)
            .otherwise(KeyEffect.DELETED);
    return steps
        .with(
            WAS.agrees(layout.columns(Policy.TRACKED)).as(tracked),
            WAS.agrees(layout.unversioned()).as(unversioned),
            WAS.agrees(List.of(CHANGED_AT, SEQ)).as(order))
        .named("compared")
        .with(
            changes(all(List.of(tracked, unversioned, order))).as(STARTS_STATE),
            changes(tracked).as(STARTS_VERSION),
            effect.as(EFFECT))
        .named("judged");
  }

  private static Expr changes(Expr same) {
    return when(PUTS, not(EXISTED.and(same))).otherwise(OP.eq(Op.DELETE).and(EXISTED));
  }

  /**
   * Adds the fields of the state that each step starts. Its caller says when that state ends.
   *
   * @param till the date of the key's next state
   * @param closes whether that one starts a version
   */
  static Relation startState(Layout layout, Relation steps, Expr till, Expr closes) {
    List<Assignment> state = new ArrayList<>();
    if (layout.keepsGoneStates()) {
      // A deleted key keeps only its type 1 values.
      layout.content().forEach(field -> state.add(ifPut(field).as(field)));
      layout
          .columns(Policy.OVERWRITE)
          .forEach(field -> state.add(ifPut(field).otherwise(WAS.of(field)).as(field)));
    }
    for (Field field : layout.columns(Policy.ORIGINAL)) {
      state.add(WAS.of(Layout.first(field)).orElse(ifPut(field)).as(Layout.first(field)));
    }
    Collections.addAll(
        state,
        not(PUTS).as(GONE),
        when(STARTS_VERSION, layout.dt()).otherwise(WAS.of(layout.opened())).as(layout.opened()),
        layout.dt().as(layout.since()),
        till.as(layout.till()),
        closes.as(CLOSES));
    return steps.with(state).named("started");
  }

  /**
   * The states of entries that are each known to start a version, with nothing to carry on from.
   */
  static Relation startVersion(Layout layout, Relation entries, Expr till) {
    List<Field> carried =
        Field.concat(layout.columns(Policy.OVERWRITE), layout.carried(), layout.opened());
    Relation steps =
        entries
            .with(WAS.of(carried), field -> nullOf(field.type()).as(field))
            .with(TRUE.as(STARTS_VERSION));
    return startState(layout, steps, till, TRUE).select(layout.fields(Part.OPEN));
  }

  /**
   * An entry's value, which counts only if the entry puts its key. A delete may have values too.
   */
  static Case ifPut(Field value) {
    return when(PUTS, value);
  }
}
