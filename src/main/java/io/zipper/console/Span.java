package io.zipper.console;

import io.zipper.table.BusinessDate;
import io.zipper.table.Definition;
import io.zipper.table.Table;
import io.zipper.table.Timeline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;

/**
 * One version of a key, as a bar on the key's timeline.
 *
 * @param left where the bar starts, in percent of the timeline
 * @param begins the key did not exist just before, so all its values are news
 * @param open the version still holds
 * @param deleted the key did not exist just after
 */
record Span(
    DisplayRow line, double left, double width, boolean begins, boolean open, boolean deleted) {

  static List<Span> of(Table table, List<JsonNode> versions) {
    if (versions.isEmpty()) {
      return List.of();
    }
    Timeline timeline = table.timeline();
    BusinessDate present = timeline.next(table.batches().horizon().orElseThrow());
    List<BusinessDate> starts =
        versions.stream()
            .map(version ->
                timeline.parse(version.path(table.definition().startColumn()).asString()))
            .toList();
    List<BusinessDate> ends = versions.stream().map(version -> end(table, version)).toList();
    double length = Math.max(1, seconds(starts.getFirst(), present));
    List<Span> spans = new ArrayList<>();
    for (int i = 0; i < versions.size(); i++) {
      boolean begins = i == 0 || !ends.get(i - 1).equals(starts.get(i));
      boolean open = ends.get(i).equals(BusinessDate.OPEN);
      spans.add(
          new Span(
              DisplayRow.ofVersion(table, versions.get(i), begins ? null : versions.get(i - 1)),
              100 * seconds(starts.getFirst(), starts.get(i)) / length,
              100 * seconds(starts.get(i), ends.get(i).min(present)) / length,
              begins,
              open,
              !open && (i == versions.size() - 1 || !ends.get(i).equals(starts.get(i + 1)))));
    }
    return List.copyOf(spans);
  }

  /** The first date on which the version no longer held, whichever way the table shows it. */
  private static BusinessDate end(Table table, JsonNode version) {
    Definition definition = table.definition();
    JsonNode shown = version.path(definition.endColumn());
    if (shown.isNull() || shown.asString().equals(definition.openEnd())) {
      return BusinessDate.OPEN;
    }
    BusinessDate end = table.timeline().parse(shown.asString());
    return definition.intervals() == Definition.Intervals.CLOSED ? table.timeline().next(end) : end;
  }

  private static double seconds(BusinessDate from, BusinessDate to) {
    return (double) Duration.between(from.stored(), to.stored()).toSeconds();
  }
}
