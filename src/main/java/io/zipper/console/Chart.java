package io.zipper.console;

import java.util.List;
import tools.jackson.databind.JsonNode;

/** Stacked bars of the keys inserted, updated and deleted on each date. */
record Chart(List<Bar> bars, long peak) {

  /** One date. */
  record Bar(String date, long inserted, long updated, long deleted) {}

  static Chart of(List<JsonNode> timeline) {
    List<Bar> bars =
        timeline.stream()
            .map(row ->
                new Bar(
                    row.path("date").asString(),
                    row.path("inserted").asLong(),
                    row.path("updated").asLong(),
                    row.path("deleted").asLong()))
            .toList();
    return new Chart(
        bars,
        bars.stream()
            .mapToLong(bar -> bar.inserted() + bar.updated() + bar.deleted())
            .max()
            .orElse(0));
  }
}
