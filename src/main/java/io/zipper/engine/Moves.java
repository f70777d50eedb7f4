package io.zipper.engine;

import static io.zipper.sql.Sql.fill;

import io.zipper.table.BusinessDate;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Op;
import java.util.stream.Stream;

/**
 * Which stored states a step of an {@link Append} takes out and puts in, as conditions on the step.
 *
 * @param undoes the entry that the step beat had started a state
 * @param wasEnded that entry had ended the earlier state
 * @param keptEnded the earlier state stays closed just as it is
 * @param existed the key is in the date's snapshot before this write
 * @param hadVersion the entry that the step beat had started a version
 */
record Moves(
    boolean keepsGoneStates,
    String undoes,
    String wasEnded,
    String keptEnded,
    String existed,
    String hadVersion) {

  /** On a date that has no entries yet. */
  static Moves fresh(Layout layout) {
    return new Moves(layout.keepsGoneStates(), "FALSE", "FALSE", "FALSE", "existed", "FALSE");
  }

  /** On a date whose entries met the batch in a {@link Contest}. */
  static Moves undoing(Layout layout) {
    return new Moves(
        layout.keepsGoneStates(),
        "undoes",
        "was_ended",
        "kept_ended",
        "exists_now",
        "(undoes AND exists_now AND coalesce(was_closes, TRUE))");
  }

  /** A select list with the columns that {@link #undoing} adds to a step. */
  static String undoingColumns(Scope scope, BusinessDate date) {
    return fill(
        """
        {ended} AS was_ended, {exists} AS exists_now, ({ended} OR (was_since IS NULL AND {exists})) AS undoes,
        ({ended} AND starts_state AND was_closes = starts_version) AS kept_ended\
        """,
        "ended",
        "coalesce(was_till = " + scope.date(date) + ", FALSE)",
        "exists",
        "coalesce(rival_op = " + Op.PUT + ", existed)");
  }

  String leavesOpen() {
    return "CASE WHEN %s THEN %s ELSE starts_state AND was_since IS NOT NULL END"
        .formatted(undoes, keepsGoneStates ? "TRUE" : existed);
  }

  String opens() {
    return keepsGoneStates ? "starts_state" : "starts_state AND " + Step.PUTS;
  }

  String reopens() {
    return wasEnded + " AND NOT starts_state";
  }

  String leavesClosed() {
    return wasEnded + " AND NOT " + keptEnded;
  }

  String joinsClosed() {
    return "starts_state AND was_since IS NOT NULL AND NOT " + keptEnded;
  }

  /** Adds to the tally the growth of the table, and each kind of move under its own condition. */
  void count(Tally tally, String steps) {
    Stream.of(leavesOpen(), opens(), reopens(), leavesClosed(), joinsClosed())
        .forEach(move -> tally.countIf(move, move, steps));
    tally.sum(
        "keys",
        "CASE WHEN starts_state OR %s THEN %s ELSE 0 END"
            .formatted(undoes, change(Step.PUTS, existed)),
        steps);
    tally.sum("versions", change("starts_version AND " + Step.PUTS, hadVersion), steps);
  }

  private static String change(String after, String before) {
    return "CAST(%s AS INT) - CAST(%s AS INT)".formatted(after, before);
  }
}
