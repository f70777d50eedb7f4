package io.zipper.engine;

import io.zipper.table.BusinessDate;
import io.zipper.warehouse.Op;
import java.util.stream.Stream;

/**
 * Which stored states a step of an {@link Append} takes out and puts in, as conditions on the step.
 *
 * @param counts the step is the batch's own, and not that of an entry which stays
 * @param undoes the entry that the step beat had started a state
 * @param wasEnded that entry had ended the earlier state
 * @param keptEnded the earlier state stays closed just as it is
 * @param existed the key is in the date's snapshot before this write
 * @param hadVersion the entry that the step beat had started a version
 * @param shows the step changes the date's snapshot
 */
record Moves(
    boolean keepsGoneStates,
    String counts,
    String undoes,
    String wasEnded,
    String keptEnded,
    String existed,
    String hadVersion,
    String shows) {

  /** On a date that has no entries yet. */
  static Moves fresh(Scope scope) {
    return new Moves(
        scope.layout().keepsGoneStates(),
        "TRUE",
        "FALSE",
        "FALSE",
        "FALSE",
        "existed",
        "FALSE",
        "changes_values");
  }

  /** On a date whose entries met the batch in a {@link Contest}. */
  static Moves undoing(Scope scope, BusinessDate date) {
    String ended = "coalesce(was_till = " + scope.date(date) + ", FALSE)";
    String existed = "coalesce(rival_op = " + Op.PUT + ", existed)";
    String undoes = "(" + ended + " OR (was_since IS NULL AND " + existed + "))";
    return new Moves(
        scope.layout().keepsGoneStates(),
        "won",
        undoes,
        ended,
        "(" + ended + " AND starts_state AND was_closes = starts_version)",
        existed,
        "(" + undoes + " AND " + existed + " AND coalesce(was_closes, TRUE))",
        "won AND CASE WHEN rival_op IS NULL THEN changes_values ELSE overturns END");
  }

  String leavesOpen() {
    return when(
        "CASE WHEN %s THEN %s ELSE starts_state AND was_since IS NOT NULL END"
            .formatted(undoes, keepsGoneStates ? "TRUE" : existed));
  }

  String opens() {
    return when(keepsGoneStates ? "starts_state" : "starts_state AND " + Step.PUTS);
  }

  String reopens() {
    return when(wasEnded + " AND NOT starts_state");
  }

  String leavesClosed() {
    return when(wasEnded + " AND NOT " + keptEnded);
  }

  String joinsClosed() {
    return when("starts_state AND was_since IS NOT NULL AND NOT " + keptEnded);
  }

  /** Adds to the tally the growth of the table, and each kind of move under its own condition. */
  void count(Tally tally, String steps) {
    Stream.of(leavesOpen(), opens(), reopens(), leavesClosed(), joinsClosed())
        .forEach(move -> tally.countIf(move, move, steps));
    tally.sum("keys", change("starts_state OR " + undoes, Step.PUTS, existed), steps);
    tally.sum("versions", change("TRUE", "starts_version AND " + Step.PUTS, hadVersion), steps);
  }

  private String change(String condition, String after, String before) {
    return "CASE WHEN NOT (%s) OR (%s) = %s THEN 0 WHEN %s THEN -1 ELSE 1 END"
        .formatted(when("(" + condition + ")"), after, before, before);
  }

  private String when(String condition) {
    return counts + " AND " + condition;
  }
}
