package io.zipper.history;

import static io.zipper.history.Layout.CLOSES;
import static io.zipper.history.Layout.GONE;
import static io.zipper.sql.Sql.not;

import io.zipper.sql.Alias;
import io.zipper.sql.Assignment;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.table.BusinessDate;
import io.zipper.table.DateRange;
import io.zipper.table.Policy;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Versions, made from stored states. Queries and the warehouse's views both start here. */
public final class Versions {

  private static final Alias LATEST = new Alias("latest");

  private final Layout layout;

  public Versions(Layout layout) {
    this.layout = layout;
  }

  /** The fields of a version: the table's columns in their order, then its start and its end. */
  public List<Field> fields() {
    return Field.concat(
        layout.table().columns().stream().map(Field::of).toList(), layout.opened(), layout.till());
  }

  /** The versions that end after a date. It reads no closed row that ended earlier. */
  public Relation endingAfter(StoredTable stored, BusinessDate date) {
    Relation open = stored.rows(layout, Part.OPEN, DateRange.ALL);
    if (layout.table().batches().horizon().filter(date::isBefore).isEmpty()) {
      return open(open);
    }
    BusinessDate from =
        date.equals(BusinessDate.DAWN) ? date : layout.table().timeline().next(date);
    return all(open, stored.rows(layout, Part.CLOSED, DateRange.onwards(from)));
  }

  public Relation open(Relation openStates) {
    return showing(openStates.where(not(GONE)), UnaryOperator.identity());
  }

  public Relation all(Relation openStates, Relation closedStates) {
    Relation lastOfTheirVersion = closedStates.where(CLOSES.and(not(GONE)));
    Relation withLatest =
        layout.keepsGoneStates()
            ? lastOfTheirVersion.join(openStates.as(LATEST), LATEST.matches(layout.keys()))
            : lastOfTheirVersion;
    return open(openStates).unionAll(showing(withLatest, LATEST::of)).named("versions");
  }

  /** Type 1 and type 0 columns show what the key's latest state has. */
  private Relation showing(Relation states, UnaryOperator<Field> inLatest) {
    List<Assignment> shown = new ArrayList<>();
    layout.columns(Policy.OVERWRITE).forEach(field -> shown.add(inLatest.apply(field).as(field)));
    layout
        .columns(Policy.ORIGINAL)
        .forEach(field -> shown.add(inLatest.apply(Layout.first(field)).as(field)));
    return states.with(shown).select(fields());
  }
}
