package io.zipper.source;

import static io.zipper.support.Rows.D1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.zipper.source.file.JsonFile;
import io.zipper.support.Api;
import io.zipper.support.Database;
import io.zipper.support.DebeziumEngine;
import io.zipper.support.Processes;
import io.zipper.support.Reply;
import io.zipper.support.Servers;
import io.zipper.support.TestTable;
import io.zipper.support.TypeCase;
import io.zipper.support.Zipper;
import java.io.IOException;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Real Debezium gives each type's value as a pull does, or its message is refused. */
class DebeziumTest {
  private static final String MENDED =
      "converter.replace.null.with.default=false enable.time.adjuster=false"
          + " interval.handling.mode=string decimal.handling.mode=string";
  private static final List<String> OTHER_MODES =
      List.of(
          "time.precision.mode=connect binary.handling.mode=hex",
          "time.precision.mode=nanoseconds binary.handling.mode=base64",
          "time.precision.mode=isostring");
  private static final ZoneId ZONE = ZoneId.of("Asia/Shanghai");

  private final SoftAssertions soft = new SoftAssertions();

  @ParameterizedTest
  @ValueSource(strings = {"mysql", "postgres"})
  void everyTypeIsTheSameByPullAndByEventOrIsRefused(String kind) throws IOException {
    Database source = kind.equals("mysql") ? Servers.mySql() : Servers.postgres();
    String lax = TypeCase.lax(source);
    List<TypeCase> supported = TypeCase.createdIn(source, "typed_");
    Map<String, List<String>> messages = new LinkedHashMap<>();
    for (String settings : Stream.concat(Stream.of("", MENDED), OTHER_MODES.stream()).toList()) {
      messages.put(settings, capture(source, lax, supported, settings));
    }
    try (Zipper zipper =
        Zipper.start(Processes.folder("data"), source.settings("zipper.connections.source"))) {
      supported.forEach(one -> check(zipper.api(), one, messages));
    }
    soft.assertAll();
  }

  private static List<String> capture(
      Database source, String lax, List<TypeCase> cases, String settings) throws IOException {
    source.run(
        cases.stream()
            .map(one -> "DELETE FROM " + one.table() + " WHERE id = 2")
            .collect(joining(";\n")));
    try (DebeziumEngine debezium =
        new DebeziumEngine(
            source, "typed_\\d+", settings.isEmpty() ? List.of() : List.of(settings.split(" ")))) {
      debezium.through("\"snapshot\":\"last\"", "\"op\":\"r\"");
      source.run(
          lax
              + cases.stream()
                  .map(one -> "INSERT INTO %s VALUES (2, %s)".formatted(one.table(), one.value()))
                  .collect(joining(";\n")));
      return debezium.through("\"op\":\"c\"", "\"table\":\"" + cases.getLast().table() + "\"");
    }
  }

  private void check(Api api, TypeCase one, Map<String, List<String>> messages) {
    String definition =
        "'zone': 'Asia/Shanghai', 'source': {'connection': 'source', 'table': '"
            + one.table()
            + "'}";
    TestTable pulled = api.table(definition);
    pulled.pull("full", D1).ok();
    messages.forEach((settings, all) -> {
      List<JsonNode> own =
          all.stream()
              .filter(text -> text.contains("\"table\":\"" + one.table() + "\""))
              .map(JsonFile.MAPPER::readTree)
              .filter(message -> message.get("payload").has("op"))
              .toList();
      assertThat(own).hasSize(2);
      String said = settings.equals(MENDED) ? "&exactNulls=true&exactYears=true" : "";
      for (JsonNode message : own) {
        // Another mode's NULL for a time out of its range shows only by the schema.
        boolean looksOrdinary =
            OTHER_MODES.contains(settings) && message.at("/payload/after/v").isNull();
        for (JsonNode sent :
            looksOrdinary ? List.of(message) : List.of(message, message.get("payload"))) {
          Reply reply = post(pulled, sent, "&dryRun=true" + said);
          String what =
              "%s %s [%s] %s: %s"
                  .formatted(
                      one.type(),
                      one.value(),
                      settings,
                      sent.equals(message) ? "with its schema" : "bare",
                      message.at("/payload/after"));
          boolean same = reply.status() == 200 && reply.counts().equals("0 0 0 1");
          boolean refused = reply.status() == 422 && reply.text().contains("'v'");
          soft.assertThat(same || refused).as("%s gave %s", what, reply.text()).isTrue();
          boolean isChange = sent.equals(message) && message.equals(own.get(1));
          if (isChange && settings.isEmpty()) {
            soft.assertThat(refused)
                .as("whether %s is refused: %s", what, reply.text())
                .isEqualTo(one.refusedFromDebezium());
          }
          if (isChange && settings.equals(MENDED) && refused) {
            soft.assertThat(reply.text()).as(what).containsAnyOf("zeroDates", "'exclude'");
          }
          if (message.equals(own.get(1)) && settings.isEmpty()) {
            checkEventFirst(api.table(definition), sent, what);
          }
        }
      }
    });
  }

  private void checkEventFirst(TestTable table, JsonNode message, String what) {
    if (post(table, message, "").status() == 200) {
      soft.assertThat(
              table
                  .pull("full", LocalDate.now(ZONE).toString())
                  .ok()
                  .json()
                  .at("/effect/updated")
                  .asInt())
          .as("a pull after %s", what)
          .isZero();
    }
  }

  private static Reply post(TestTable table, JsonNode message, String parameters) {
    return table.post(
        "changes?format=debezium" + parameters,
        "application/x-ndjson",
        JsonFile.MAPPER.writeValueAsBytes(message));
  }
}
