package io.zipper.source.event;

import io.zipper.source.SourceType;
import io.zipper.source.event.order.EventStamp;
import io.zipper.table.ColumnType;
import io.zipper.table.SourceColumn;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One value of a Debezium message, with all that says what it means: the message's schema if it has
 * one, then the source's declaration, then the column's own type.
 */
record DebeziumCell(String name, JsonNode value, JsonNode schema, Known column, Origin origin) {
  static final String SEND_SCHEMAS = "Set value.converter.schemas.enable=true";

  /** The connector and the event that a value comes from. */
  record Origin(boolean postgres, boolean mariaDb, EventStamp event) {}

  /**
   * What is known of a column besides the message.
   *
   * @param type none if it is new and undeclared
   * @param source as the last pull saw it or, if none did, as the source says now
   * @param sourceType the type of that; with no name if there is none
   * @param isStored the table already has a type for it, and so need not be told one
   * @param asWritten its numbers are not Debezium's encoding of something else
   * @param scaleHolds whether a change at that time is known to have had the scale of the source's
   *     type, or else of its own
   */
  record Known(
      @Nullable ColumnType type,
      @Nullable SourceColumn source,
      SourceType sourceType,
      boolean isStored,
      boolean asWritten,
      LongPredicate scaleHolds) {}

  static String wholeRows(boolean postgres) {
    return postgres
        ? "Run ALTER TABLE … REPLICA IDENTITY FULL on the source"
        : "Set binlog_row_image=FULL on the source";
  }

  boolean isBare() {
    return schema.isMissingNode();
  }

  /** The last part of the schema's name for the value's meaning, such as MicroTimestamp. */
  String logical() {
    String full = isBare() ? "" : schema.path("name").asString("");
    return full.substring(full.lastIndexOf('.') + 1);
  }

  SourceType source() {
    return column.sourceType();
  }

  boolean hasSource() {
    return column.source() != null;
  }

  boolean is(ColumnType.Kind kind) {
    return column.type() != null && column.type().is(kind);
  }

  boolean isMySql() {
    return !origin.postgres() && !source().isPostgres();
  }

  boolean isSnapshot() {
    return origin.event().kind() == EventStamp.Kind.SNAPSHOT;
  }

  /** False where that is not known. */
  boolean mayBeNull() {
    return isBare()
        ? column.source() != null && Boolean.TRUE.equals(column.source().nullable())
        : schema.path("optional").asBoolean(false);
  }

  int parameter(String parameter, int otherwise) {
    return Integer.parseInt(
        schema.path("parameters").path(parameter).asString(Integer.toString(otherwise)));
  }

  Event.Undecodable refusal(String cause, String remedy) {
    return new Event.Undecodable(name, cause, remedy);
  }
}
