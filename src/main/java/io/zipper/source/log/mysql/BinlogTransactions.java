package io.zipper.source.log.mysql;

import com.github.luben.zstd.ZstdInputStream;
import com.github.shyiko.mysql.binlog.GtidSet;
import com.github.shyiko.mysql.binlog.event.GtidEventData;
import com.github.shyiko.mysql.binlog.event.GtidTaggedEventData;
import com.github.shyiko.mysql.binlog.event.MariadbGtidEventData;
import com.github.shyiko.mysql.binlog.event.RotateEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.GtidEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.GtidTaggedEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.MariadbGtidEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.RotateEventDataDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import io.zipper.local.Scratch;
import io.zipper.source.log.HeldEvents;
import io.zipper.table.LogPosition;
import io.zipper.table.SourceName;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Gathers a binlog's events into the transactions that were committed, and keeps the position after
 * each.
 */
final class BinlogTransactions implements AutoCloseable {
  private static final Pattern CONTROL =
      Pattern.compile(
          "(?is)(BEGIN|COMMIT|SAVEPOINT|ROLLBACK TO|ROLLBACK|XA"
              + " (?:START|END|COMMIT|ROLLBACK))\\b\\s*(.*)");

  private final Receiver receiver;
  private final Supplier<Scratch> scratches;
  private final LogPosition endAtStart;
  private final @Nullable GtidSet gtids;
  private final Map<String, Prepared> prepared = new LinkedHashMap<>();
  private final Map<String, Integer> savepoints = new HashMap<>();
  private final Set<Long> wantedTables = new HashSet<>();

  private LogPosition position;
  private String file;
  private long offset;
  private long fileCreated;

  private HeldEvents held;
  private @Nullable String gtid;
  private long commitMicros;
  private String xid = "";
  private boolean hasBegun;
  private boolean awaitsCommit;

  /** Takes the transactions. */
  interface Receiver {
    boolean wants(SourceName table);

    /**
     * Takes a transaction's statements, and the rows of wanted tables. With none, what it did is
     * not known.
     */
    void commit(Instant time, LogPosition end, @Nullable HeldEvents events);

    void pass(LogPosition position);
  }

  private record Prepared(LogPosition start, HeldEvents events) {}

  /** The log is read from one position, on a server whose log then ended at the other. */
  BinlogTransactions(
      LogPosition from,
      LogPosition endAtStart,
      boolean isMariaDb,
      Receiver receiver,
      Supplier<Scratch> scratches) {
    this.receiver = receiver;
    this.scratches = scratches;
    this.endAtStart = endAtStart;
    this.position = from;
    this.file = from.file();
    // GTIDs that were turned on later would make a set that lacks the earlier ones.
    this.gtids = isMariaDb || !from.gtids().isEmpty() ? Gtids.parse(from.gtids(), isMariaDb) : null;
    this.held = new HeldEvents(scratches);
  }

  LogPosition position() {
    return position;
  }

  void accept(BinlogEvent event) {
    advance(event);
    take(event);
    if (!hasBegun && event.type() != BinlogEvent.Type.ROTATE) {
      locate(position.gtids());
      receiver.pass(position);
    }
  }

  private void advance(BinlogEvent event) {
    if (event.type() == BinlogEvent.Type.ROTATE) {
      RotateEventData next = event.body(new RotateEventDataDeserializer());
      file = next.getBinlogFilename();
      offset = next.getBinlogPosition();
    } else if (event.end() != 0) {
      // One transaction can take a file past the 4 GiB that a header can tell.
      offset += Math.max(0, (int) (event.end() - offset));
    }
    if (event.type() == BinlogEvent.Type.FORMAT) {
      fileCreated = event.seconds();
    }
  }

  /**
   * After a failover, the server skips what the GTIDs cover, so for a while no offset says what has
   * been read.
   */
  private void locate(String nowGtids) {
    LogPosition oldest = prepared.isEmpty() ? null : prepared.values().iterator().next().start();
    LogPosition here =
        new LogPosition(endAtStart.log(), file, offset, fileCreated, nowGtids, oldest);
    boolean isLocated = position.log().equals(here.log()) || Binlog.isAtOrAfter(here, endAtStart);
    position = isLocated ? here : new LogPosition("", "", 0, 0, nowGtids, oldest);
  }

  private void take(BinlogEvent event) {
    switch (event.type()) {
      case GTID, ANONYMOUS_GTID -> {
        GtidEventData id = event.body(new GtidEventDataDeserializer());
        begin(
            event.type() == BinlogEvent.Type.GTID ? id.getMySqlGtid().toString() : null,
            id.getOriginalCommitTimestamp(),
            false);
      }
      case TAGGED_GTID -> {
        GtidTaggedEventData id = event.body(new GtidTaggedEventDataDeserializer());
        begin(id.getMySqlGtid().toString(), id.getOriginalCommitTimestamp(), false);
      }
      case MARIADB_GTID -> {
        MariadbGtidEventData id = event.body(new MariadbGtidEventDataDeserializer());
        begin(
            id.getDomainId() + "-" + event.serverId() + "-" + id.getSequence(),
            0,
            (id.getFlags() & MariadbGtidEventData.FL_STANDALONE) == 0);
      }
      case TABLE_MAP -> {
        if (receiver.wants(event.table())) {
          wantedTables.add(event.tableId());
          held.add(event.bytes());
        }
      }
      case INSERT, UPDATE, DELETE -> {
        if (wantedTables.contains(event.tableId())) {
          held.add(event.bytes());
        }
      }
      case STATEMENT -> statement(event);
      case COMMIT -> end(event, held);
      case XA_PREPARE -> prepare(event);
      case PACKED_TRANSACTION -> unpack(event);
      case INCIDENT -> end(event, null);
      case ROTATE, FORMAT, HEARTBEAT, OTHER -> {}
    }
  }

  private void begin(@Nullable String id, long micros, boolean untilCommit) {
    reset();
    gtid = id;
    commitMicros = micros;
    hasBegun = true;
    awaitsCommit = untilCommit;
  }

  private void statement(BinlogEvent event) {
    Matcher control = CONTROL.matcher(event.query().sql());
    if (!control.matches()) {
      held.add(event.bytes());
      if (!awaitsCommit) {
        end(event, held);
      }
      return;
    }
    String subject = control.group(2).toLowerCase(Locale.ROOT).replaceAll("[`\"]", "");
    switch (control.group(1).toUpperCase(Locale.ROOT)) {
      case "BEGIN", "XA START" -> {
        hasBegun = true;
        awaitsCommit = true;
      }
      case "SAVEPOINT" -> savepoints.put(subject, held.count());
      // Logged only if a table that cannot roll back was written too, and none such is followed.
      case "ROLLBACK TO" -> held.rollBackTo(savepoints.getOrDefault(subject, 0));
      case "ROLLBACK" -> {
        held.rollBackTo(0);
        end(event, held);
      }
      case "XA END" -> xid = subject;
      case "XA COMMIT", "XA ROLLBACK" -> {
        Prepared decided = prepared.remove(subject);
        try (HeldEvents events = decided == null ? null : decided.events()) {
          end(event, control.group(1).endsWith("COMMIT") ? events : held);
        }
      }
      default -> end(event, held);
    }
  }

  private void prepare(BinlogEvent event) {
    boolean commitsAtOnce = event.bytes()[BinlogEvent.HEADER_BYTES] != 0;
    if (!commitsAtOnce) {
      LogPosition start =
          new LogPosition(
              position.log(),
              position.file(),
              position.offset(),
              position.fileCreated(),
              position.gtids(),
              null);
      prepared.put(xid, new Prepared(start, held));
      held = new HeldEvents(scratches);
    }
    end(event, held);
  }

  private void unpack(BinlogEvent event) {
    try (ByteArrayInputStream fields = event.from(BinlogEvent.HEADER_BYTES)) {
      while (fields.readPackedInteger() != 0) {
        fields.read(fields.readPackedInteger());
      }
      try (ByteArrayInputStream events =
          new ByteArrayInputStream(new BufferedInputStream(new ZstdInputStream(fields)))) {
        while (events.peek() != -1) {
          take(BinlogEvent.read(events, 0));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void end(BinlogEvent last, @Nullable HeldEvents events) {
    if (gtids != null && gtid != null) {
      gtids.add(gtid);
    }
    locate(gtids == null ? "" : gtids.toString());
    receiver.commit(
        commitMicros == 0
            ? Instant.ofEpochSecond(last.seconds())
            : Instant.ofEpochMilli(commitMicros / 1_000),
        position,
        events);
    reset();
  }

  private void reset() {
    held.close();
    held = new HeldEvents(scratches);
    savepoints.clear();
    wantedTables.clear();
    gtid = null;
    commitMicros = 0;
    hasBegun = false;
    awaitsCommit = false;
  }

  @Override
  public void close() {
    held.close();
    prepared.values().forEach(waiting -> waiting.events().close());
  }
}
