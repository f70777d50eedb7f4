package io.zipper.source.log.postgres;

import static java.util.Objects.requireNonNull;

import io.zipper.local.Scratch;
import io.zipper.source.log.HeldEvents;
import io.zipper.source.log.Subscribers;
import io.zipper.table.LogPosition;
import io.zipper.table.SourceName;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gathers pgoutput's messages into transactions, and tells the subscribers what each did to their
 * tables.
 */
final class PgOutput implements AutoCloseable {
  private static final Instant EPOCH = Instant.parse("2000-01-01T00:00:00Z");

  private final Subscribers subscribers;
  private final PostgresCatalog catalog;
  private final Supplier<Scratch> scratches;
  private final Runnable keepAlive;
  private final Map<Integer, PublishedTable> tables = new HashMap<>();
  private LogPosition position;
  private @Nullable HeldEvents held;

  /** The action is run often while a transaction is delivered, which can take long. */
  PgOutput(
      LogPosition from,
      Subscribers subscribers,
      PostgresCatalog catalog,
      Supplier<Scratch> scratches,
      Runnable keepAlive) {
    this.position = from;
    this.subscribers = subscribers;
    this.catalog = catalog;
    this.scratches = scratches;
    this.keepAlive = keepAlive;
  }

  void accept(ByteBuffer message) {
    byte kind = message.get(message.position());
    if (kind == 'B') {
      held = new HeldEvents(scratches);
    } else if (kind == 'C') {
      // After its flags and the start of its record come the record's end, and the time.
      position = LogPosition.ofLsn(position.log(), message.getLong(message.position() + 10));
      Instant time = EPOCH.plus(message.getLong(message.position() + 18), ChronoUnit.MICROS);
      try (HeldEvents events = requireNonNull(held)) {
        subscribers.deliver(time, position, () -> events.forEach(this::deliver));
      }
      held = null;
    } else if (held != null) {
      byte[] bytes = new byte[message.remaining()];
      message.get(bytes);
      held.add(bytes);
    }
  }

  /** Notes how far the server says that it has sent, which counts only between transactions. */
  void pass(long lsn) {
    if (held == null) {
      position = LogPosition.ofLsn(position.log(), Math.max(position.offset(), lsn));
      subscribers.pass(position);
    }
  }

  private void deliver(byte[] bytes) {
    keepAlive.run();
    ByteBuffer message = ByteBuffer.wrap(bytes);
    switch (message.get()) {
      case 'R' -> {
        PublishedTable table = new PublishedTable(message, catalog);
        tables.put(message.getInt(1), table);
        subscribers.all(table::noteIfRenamed);
      }
      case 'I', 'U', 'D' -> {
        PublishedTable table = requireNonNull(tables.get(message.getInt()));
        subscribers.each(
            table.name(), subscription -> table.deliver(ByteBuffer.wrap(bytes), subscription));
      }
      case 'T' -> {
        int count = message.getInt();
        message.get();
        for (int i = 0; i < count; i++) {
          SourceName table = requireNonNull(tables.get(message.getInt())).name();
          subscribers.each(table, subscription -> subscription.truncate(table));
        }
      }
      default -> {}
    }
  }

  @Override
  public void close() {
    if (held != null) {
      held.close();
    }
  }
}
