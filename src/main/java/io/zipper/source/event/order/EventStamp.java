package io.zipper.source.event.order;

import static io.zipper.sql.Sql.function;
import static io.zipper.sql.Sql.integer;
import static io.zipper.sql.Sql.string;

import io.zipper.sql.Expr;
import io.zipper.table.ColumnType;
import java.util.List;
import java.util.stream.Stream;

/**
 * What says where a change event belongs among those of its key. The log stores it as a sequence
 * and a mark.
 *
 * @param millis when its statement began or, on some servers, when it was committed
 * @param position its place in the source's log, as text that sorts; empty if the format has none
 * @param before a digest of the row before the change, or {@link #NO_IMAGE}
 * @param after likewise, of the row after it
 * @param server the server that made the change; empty if the message does not say
 * @param delivery what the sender stamped on the message, which a retry repeats
 */
public record EventStamp(
    long millis,
    String position,
    Kind kind,
    String before,
    String after,
    String server,
    String delivery) {
  public static final String NO_IMAGE = "----------------";

  private static final String SHARD = " in ";
  private static final int MILLIS_LENGTH = 15;
  private static final int IMAGE_LENGTH = NO_IMAGE.length();

  /** What an event does. A mark starts with its initial. */
  public enum Kind {
    INSERT,
    UPDATE,
    DELETE,
    /** It shows a row as it was found, which is no change. */
    SNAPSHOT,
    /** Only its time and its place are known. */
    OPAQUE
  }

  /** A number as text of that width, which sorts as the number does. */
  public static String sortable(long number, int width) {
    String digits = Long.toString(number);
    return "0".repeat(Math.max(0, width - digits.length())) + digits;
  }

  static EventStamp parse(String sequence, String mark) {
    int images = 1 + 2 * IMAGE_LENGTH;
    int slash = mark.indexOf('/', images);
    return new EventStamp(
        millisOf(sequence),
        positionOf(sequence),
        Stream.of(Kind.values())
            .filter(kind -> kind.name().charAt(0) == mark.charAt(0))
            .findFirst()
            .orElseThrow(),
        mark.substring(1, 1 + IMAGE_LENGTH),
        mark.substring(1 + IMAGE_LENGTH, images),
        mark.substring(images, slash),
        mark.substring(slash + 1));
  }

  /** The half of an update that takes the old key away, or that brings the new one. */
  public EventStamp as(Kind half) {
    return new EventStamp(
        millis,
        position,
        half,
        half == Kind.DELETE ? before : NO_IMAGE,
        half == Kind.DELETE ? NO_IMAGE : after,
        server,
        delivery);
  }

  /** The stamp of an event in one of its table's shards. */
  public EventStamp in(String shard) {
    return new EventStamp(millis, position, kind, before, after, server, delivery + SHARD + shard);
  }

  /** NULL if the mark names none. */
  static Expr shardOf(Expr mark) {
    Expr shard =
        function("split_part", ColumnType.STRING, List.of(mark, string(SHARD), integer(2)));
    return function("nullif", ColumnType.STRING, List.of(shard, string("")));
  }

  static Expr isInsert(Expr mark) {
    return function("substr", ColumnType.STRING, List.of(mark, integer(1), integer(1)))
        .eq(string("I"));
  }

  public String sequence() {
    return sortable(millis, MILLIS_LENGTH) + position;
  }

  public String mark() {
    return kind.name().charAt(0) + before + after + server + "/" + delivery;
  }

  static long millisOf(String sequence) {
    return Long.parseLong(sequence, 0, MILLIS_LENGTH, 10);
  }

  static String positionOf(String sequence) {
    return sequence.substring(MILLIS_LENGTH);
  }

  static Expr positionOf(Expr sequence) {
    return function("substr", ColumnType.STRING, List.of(sequence, integer(MILLIS_LENGTH + 1)));
  }

  static Expr beforeOf(Expr mark) {
    return function("substr", ColumnType.STRING, List.of(mark, integer(2), integer(IMAGE_LENGTH)));
  }

  /** NULL if there is no image. */
  static Expr afterOf(Expr mark) {
    Expr image =
        function(
            "substr",
            ColumnType.STRING,
            List.of(mark, integer(2 + IMAGE_LENGTH), integer(IMAGE_LENGTH)));
    return function("nullif", ColumnType.STRING, List.of(image, string(NO_IMAGE)));
  }

  boolean hasPosition() {
    return !position.isEmpty();
  }

  /** Whether this event changes the very row that the other left. */
  boolean continues(EventStamp other) {
    return !before.equals(NO_IMAGE) && before.equals(other.after);
  }

  /** Whether it can come straight after the other, as any insert can after a delete. */
  boolean follows(EventStamp other) {
    return kind == Kind.INSERT ? other.kind == Kind.DELETE : continues(other);
  }

  /** Whether the images show that it cannot. */
  boolean contradicts(EventStamp other) {
    return other.kind != Kind.OPAQUE
        && (kind == Kind.INSERT || !before.equals(NO_IMAGE))
        && !follows(other);
  }

  /** Whether both tell of the same change at the same time and place. */
  boolean looksLike(EventStamp other) {
    if (millis != other.millis || !position.equals(other.position)) {
      return false;
    }
    return other.kind == Kind.OPAQUE
        ? delivery.equals(other.delivery)
        : kind == other.kind && before.equals(other.before) && after.equals(other.after);
  }
}
