package io.zipper.support;

import static org.awaitility.Awaitility.await;

import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.format.Json;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TimeZone;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.Stream;

/** Real Debezium, embedded, which keeps the messages about some tables of one database. */
public final class DebeziumEngine implements AutoCloseable {
  private static final AtomicInteger ENGINES = new AtomicInteger(100);

  private final List<String> messages = new CopyOnWriteArrayList<>();
  private final io.debezium.engine.DebeziumEngine<?> engine;
  private final TimeZone zone = TimeZone.getDefault();
  private volatile Throwable failure;

  /** It has Debezium's default settings, but for those given as {@code name=value}. */
  public DebeziumEngine(Database source, String tablePattern, List<String> settings) {
    this(source, tablePattern, settings, null);
  }

  /**
   * With a listener, it makes no JSON and keeps nothing. The listener hears how many changes it has
   * read.
   */
  public DebeziumEngine(
      Database source, String tablePattern, List<String> settings, IntConsumer listener) {
    // As the manual asks: in another zone, a snapshot moves some times.
    TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
    int number = ENGINES.incrementAndGet();
    boolean isPostgres = source.isPostgres();
    Properties all = new Properties();
    all.putAll(
        Map.of(
            "name", "engine" + number,
            "topic.prefix", "engine" + number,
            "connector.class", "io.debezium.connector." + connector(source),
            "database.hostname", "127.0.0.1",
            "database.port", "" + source.port(),
            "database.user", source.user(),
            "database.password", source.password(),
            "offset.storage", "org.apache.kafka.connect.storage.MemoryOffsetBackingStore",
            "table.include.list", ".*\\." + tablePattern));
    all.putAll(
        isPostgres
            ? Map.of(
                "database.dbname", "postgres",
                "plugin.name", "pgoutput",
                "slot.name", "engine" + number,
                "slot.drop.on.stop", "true",
                "publication.name", "engine" + number,
                "publication.autocreate.mode", "filtered")
            : Map.of(
                "database.server.id",
                "" + number,
                "schema.history.internal",
                "io.debezium.relational.history.MemorySchemaHistory",
                "schema.history.internal.store.only.captured.tables.ddl",
                "true"));
    if (connector(source).startsWith("mariadb")) {
      // Or its driver fails on the zero year.
      all.put("database.yearIsDateType", "false");
    }
    settings.forEach(setting -> all.put(setting.split("=", 2)[0], setting.split("=", 2)[1]));
    io.debezium.engine.DebeziumEngine.Builder<?> builder =
        listener == null
            ? io.debezium.engine.DebeziumEngine.create(Json.class)
                .using(all)
                .notifying((ChangeEvent<String, String> event) ->
                    messages.add(String.valueOf(event.value())))
            : io.debezium.engine.DebeziumEngine.create(Connect.class)
                .using(all)
                .notifying((changes, committer) -> {
                  listener.accept(changes.size());
                  committer.markBatchFinished();
                });
    engine =
        builder
            .using((boolean success, String message, Throwable error) -> failure = error)
            .build();
    Thread thread = new Thread(engine);
    thread.setDaemon(true);
    thread.start();
  }

  private static String connector(Database source) {
    String version = source.lines("SELECT version()").get(0);
    return version.contains("PostgreSQL")
        ? "postgresql.PostgresConnector"
        : version.contains("MariaDB") ? "mariadb.MariaDbConnector" : "mysql.MySqlConnector";
  }

  /** All messages so far, once one of them has each of the texts. */
  public List<String> through(String... texts) {
    await()
        .atMost(Duration.ofMinutes(3))
        .until(() ->
            failure != null
                || messages.stream()
                    .anyMatch(message -> Stream.of(texts).allMatch(message::contains)));
    if (failure != null) {
      throw new IllegalStateException(failure);
    }
    return List.copyOf(messages);
  }

  @Override
  public void close() throws IOException {
    TimeZone.setDefault(zone);
    if (failure == null) {
      engine.close();
    }
  }
}
