package io.zipper.contract;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.D2;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.zipper.support.Rows;
import io.zipper.support.Servers;
import io.zipper.support.StatementFault;
import io.zipper.support.TestTable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/**
 * Posts of events that wait behind each other and share a commit. A pull from a sleeping source
 * holds the table while they queue.
 */
public interface GroupCommitContract extends Contract {

  /** A change to a key on 2 March 2024. With no value, it is a delete. */
  private static String event(int position, int key, String value) {
    String row = "{'id':%d,'v':'%s'}".formatted(key, value);
    return "{'op':'%s','before':%s,'after':%s,'source':{'table':'users','ts_ms':1709373600000,'file':'b','pos':%d}}\n"
        .formatted(value.isEmpty() ? "d" : "u", row, value.isEmpty() ? "null" : row, position);
  }

  private TestTable table() {
    Servers.mySql();
    TestTable table =
        api()
            .table(
                "'zone': 'UTC', 'columns': {'id': 'int'}, 'source': {'connection': 'shop', 'query':"
                    + " 'SELECT sleep(60) AS id'}");
    table.csv("loads/full?date=" + D1, "id,v\n1,A\n2,A\n3,A\n4,A\n").ok();
    return table;
  }

  private String start(TestTable table, String action, String body, String... headers) {
    String[] all =
        Stream.concat(Stream.of("Prefer", "respond-async"), Stream.of(headers))
            .toArray(String[]::new);
    return api()
        .call("POST", table.path() + "/" + action, body.replace('\'', '"').getBytes(UTF_8), all)
        .is(202)
        .json()
        .get("id")
        .asString();
  }

  /** The posts' runs, once they have queued and ended. The posts at these places are cancelled. */
  private List<JsonNode> queued(TestTable table, List<String> posts, int... cancelled) {
    String holder = hold(table);
    List<String> ids = posts.stream().map(post -> post(table, post)).toList();
    Stream.concat(Arrays.stream(cancelled).mapToObj(ids::get), Stream.of(holder))
        .forEach(this::cancel);
    return ended(ids);
  }

  private String hold(TestTable table) {
    return start(table, "loads/full?force=source-has-moved-on&date=" + D2, "");
  }

  private void cancel(String id) {
    api().call("POST", "/runs/" + id + "/cancel").ok();
  }

  /** A post that starts with a blank line is a dry run. */
  private String post(TestTable table, String events) {
    return start(
        table,
        "changes?format=debezium" + (events.startsWith("\n") ? "&dryRun=true" : ""),
        events,
        "Content-Type",
        "application/x-ndjson");
  }

  private List<JsonNode> ended(List<String> ids) {
    return ids.stream()
        .map(id ->
            await()
                .pollDelay(Duration.ZERO)
                .atMost(Duration.ofMinutes(2))
                .until(() -> api().get("/runs/" + id).json(), run -> run.has("finishedAt")))
        .toList();
  }

  /** Fails one statement of three queued posts, and says whether they ran that many. */
  default boolean aFaultCostsAtMostOnePost(int statement) {
    TestTable table = table();
    String holder = hold(table);
    List<String> ids = Stream.of(1, 2, 3).map(key -> post(table, event(key, key, "B"))).toList();
    List<String> statuses;
    boolean struck;
    try (StatementFault fault = new StatementFault(statement)) {
      api().call("POST", "/runs/" + holder + "/cancel");
      statuses = Rows.lines(ended(ids), "status");
      struck = fault.hasStruck();
    }
    assertThat(statuses.subList(1, 3)).containsOnly("succeeded");
    assertThat(table.lines("snapshot", "v"))
        .containsExactly(statuses.get(0).equals("succeeded") ? "B" : "A", "B", "B", "A");
    return struck;
  }

  private static boolean overlap(JsonNode earlier, JsonNode later) {
    return Instant.parse(later.get("startedAt").asString())
        .isBefore(Instant.parse(earlier.get("finishedAt").asString()));
  }

  private static List<String> counts(List<JsonNode> runs) {
    return Rows.lines(
        runs.stream().map(run -> run.get("rows")).toList(),
        "read",
        "inserted",
        "updated",
        "deleted",
        "unchanged");
  }

  @Test
  default void waitingPostsShareACommitAndEachHasItsOwnCounts() {
    TestTable table = table();
    table.events("debezium", event(5, 4, "Z"), event(6, 7, "Z")).ok();

    List<JsonNode> runs =
        queued(
            table,
            List.of(
                event(10, 1, "B") + event(11, 1, "C") + event(12, 5, "N"),
                event(13, 2, "") + event(14, 3, "A") + event(4, 4, "late"),
                event(6, 7, "Z"),
                event(15, 5, "M")));

    assertThat(runs).allMatch(run -> overlap(runs.get(0), run));
    assertThat(counts(runs)).containsExactly("3 1 1 0 0", "3 0 0 1 1", "1 0 0 0 0", "1 1 0 0 0");
    assertThat(runs.get(1).get("effect").toString())
        .isEqualTo("{\"inserted\":0,\"updated\":0,\"deleted\":1}");
    assertThat(table.spans("id", "v"))
        .containsExactly(
            "1 A 1-2", "1 C 2-", "2 A 1-2", "3 A 1-", "4 A 1-2", "4 Z 2-", "5 M 2-", "7 Z 2-");
    assertThat(table.lines("journal?key=5", "v", "_effective"))
        .containsExactly("N false", "M true");
    table.post("verify").ok();
  }

  @Test
  default void aPostThatIsBadCancelledOrADryRunTakesNoOtherWithIt() {
    TestTable table = table();

    List<JsonNode> runs =
        queued(
            table,
            List.of(
                event(1, 1, "B"),
                event(2, 2, "X").replace("'id':2", "'id':'two'"),
                event(3, 3, "B"),
                event(4, 2, "Y"),
                event(5, 4, "B"),
                "\n" + event(6, 2, "Z"),
                event(7, 5, "B")),
            3);

    assertThat(Rows.lines(runs, "status"))
        .containsExactly(
            "succeeded", "failed", "succeeded", "cancelled", "succeeded", "succeeded", "succeeded");
    assertThat(runs.get(1).at("/error/code").asString()).isEqualTo("bad-value");
    assertThat(table.lines("snapshot", "id", "v"))
        .containsExactly("1 B", "2 A", "3 B", "4 B", "5 B");
  }

  @Test
  default void queuedPostsGiveTheHistoryAndJournalOfPostsSentOneByOne() {
    Random random = new Random(5);
    List<String> posts = new ArrayList<>();
    for (int post = 0; post < 10; post++) {
      StringBuilder events = new StringBuilder();
      for (int i = 0; i < 3; i++) {
        // The position decides the rest, so that one drawn twice is a redelivery.
        int position = random.nextInt(70);
        events.append(
            event(position, position % 6, List.of("A", "B", "C", "", "A").get(position % 5)));
      }
      // From the eighth post on, the source has another column.
      posts.add(post < 7 ? events.toString() : events.toString().replace("'v':", "'w':1,'v':"));
    }
    TestTable alone = table();
    TestTable together = table();

    posts.forEach(post -> alone.events("debezium", post).ok());
    List<JsonNode> runs = queued(together, posts);

    assertThat(IntStream.range(1, runs.size()))
        .anyMatch(i -> overlap(runs.get(i - 1), runs.get(i)));
    assertThat(together.rows("versions")).isEqualTo(alone.rows("versions"));
    assertThat(together.rows("journal")).isEqualTo(alone.rows("journal"));
    together.post("verify").ok();
  }
}
