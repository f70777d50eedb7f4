package io.zipper.source.event;

import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** One format of change events. Several threads may use a decoder at once. */
interface Decoder {

  /** The table that a message is about; nothing if it has no bearing on any table's rows. */
  Optional<Subject> table(JsonNode message);

  /** The message's events. It throws {@link Event.Undecodable} where a value would be a guess. */
  List<Event> events(JsonNode message);
}
