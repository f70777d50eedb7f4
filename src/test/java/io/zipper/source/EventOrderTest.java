package io.zipper.source;

import static io.zipper.contract.EventOrderContract.canal;
import static io.zipper.contract.EventOrderContract.change;
import static io.zipper.contract.EventOrderContract.snapshot;
import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.D2;
import static io.zipper.support.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.zipper.contract.EventOrderContract;
import io.zipper.source.file.JsonFile;
import io.zipper.support.Api;
import io.zipper.support.Model;
import io.zipper.support.TestTable;
import io.zipper.support.Zipper;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/**
 * However a log's events are cut into posts, repeated or shuffled, they give that log's history.
 */
class EventOrderTest {
  private final Api api = Zipper.shared().api();

  private List<String> after(String format, List<String> posts) {
    return EventOrderContract.after(api, format, posts);
  }

  /** The two events give these versions in either order, in one post or in two. */
  private void inAnyOrder(String format, String first, String second, String... versions) {
    for (List<String> posts :
        List.of(
            List.of(first, second, first),
            List.of(second, first, second),
            List.of(first + "\n" + second),
            List.of(second + "\n" + first))) {
      assertThat(after(format, posts)).as("%s", posts).containsExactly(versions);
    }
  }

  @Test
  void aNewLogFollowsTheOldOne() {
    String old = change("01T10:00:00", "7:900", "A", "B");
    inAnyOrder("debezium", old, change("01T10:00:20", "7:100@2", "X", "C"), "C 1-");
    inAnyOrder("debezium", old, change("01T10:00:20", "1:100", "X", "C"), "C 1-");
    inAnyOrder("debezium", old, change("01T09:59:58", "8:100@2", "B", "C"), "C 1-");
    assertThat(after("debezium", List.of(old, change("01T10:30:00", "7:100", "B", "A"))))
        .containsExactly("A 1-");
    assertThat(after("debezium", List.of(old, snapshot("01T10:30:00", "6:100", "C"))))
        .containsExactly("C 1-");
    inAnyOrder("debezium", old, change("01T10:00:20", "7:100", "B", "C"), "C 1-");
    inAnyOrder(
        "debezium",
        old,
        snapshot("02T10:00:00", "1:4", "C").replace("'server_id':0", "'server_id':2"),
        "B 1-2",
        "C 2-");
    assertThat(
            after(
                "debezium",
                List.of(
                    old,
                    snapshot("02T10:00:00", "1:4", "C"),
                    change("02T09:59:00", "1:90", "C", "D"))))
        .containsExactly("B 1-2", "D 2-");
  }

  @Test
  void aSnapshotsRowMayBeStampedLongAfterTheChangesThatFollowIt() {
    inAnyOrder(
        "debezium",
        snapshot("01T10:00:30", "7:100", "old"),
        change("01T10:00:05", "7:100", "old", ""));
    inAnyOrder(
        "debezium",
        snapshot("03T10:00:00", "7:100", "old"),
        change("01T10:00:00", "7:200", "old", "new"),
        "new 1-");
  }

  @Test
  void aLateInsertDoesNotBringBackADeletedKey() {
    String time = "01T10:00:00";
    assertThat(
            after(
                "debezium",
                List.of(
                    change(time, "7:200", "A", "B"),
                    change(time, "7:300", "B", ""),
                    change(time, "7:100", "", "A"))))
        .isEmpty();
  }

  @Test
  void postgresGoesByItsLsn() {
    String update =
        "{'op':'u','after':{'id':1,'v':'%s'},'source':{'table':'users','ts_ms':1709287200000,'lsn':%d}}";
    inAnyOrder("debezium", update.formatted("A", 999), update.formatted("B", 1000), "B 1-");
    assertThat(
            after(
                "debezium",
                List.of(
                    update.formatted("A", 1000).replace("'u'", "'r'"), update.formatted("B", 990))))
        .as("a transaction that straddles the snapshot")
        .containsExactly("B 1-");
  }

  @Test
  void canalGoesByArrivalUnlessTheOldValuesShowThatAnEventCameLate() {
    inAnyOrder(
        "canal",
        canal("02T00:00:02", "new", "paid"),
        canal("01T23:59:59", "paid", "sent"),
        "sent 2-");
    inAnyOrder("canal", canal("01T10:00:00", "A", "B"), canal("01T10:00:00", "B", "C"), "C 1-");
    assertThat(
            after("canal", List.of(canal("01T10:00:02", "A", "B"), canal("01T10:00:00", "B", "A"))))
        .containsExactly("A 1-");
  }

  @Test
  void anEventBeatsAPulledRowOfItsOwnSecond() {
    TestTable table = api.table("'zone': 'UTC', 'changedAt': ['at'], 'exclude': ['at']");
    table.csv("loads/full?date=" + D1, "id,v,at\n1,A,2024-03-01 10:00:00.3\n").ok();
    table
        .events(
            "debezium",
            change("01T10:00:00", "7:1", "A", "B").replace("'v':'B'", "'v':'B','at':null"))
        .ok();
    assertThat(table.spans("v")).containsExactly("B 1-");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8})
  void aShuffledLogGivesItsOwnHistory(int seed) {
    Random random = new Random(seed * 104_729L);
    Model model = new Model();
    List<String> log = new ArrayList<>();
    Map<Integer, String> values = new HashMap<>();
    Map<Integer, String> dates = new HashMap<>();
    for (int position = 1; position <= 36; position++) {
      // Twelve changes around each midnight, of which some began minutes before they were
      // committed.
      LocalDateTime began =
          LocalDate.parse(D2)
              .plusDays((position - 1) / 12)
              .atStartOfDay()
              .plusMinutes((position - 1) % 12 - 4)
              .minusMinutes(random.nextInt(3) == 0 ? random.nextInt(8) : 0);
      int key = random.nextInt(3);
      String before = values.getOrDefault(key, "");
      String after = !before.isEmpty() && random.nextInt(5) == 0 ? "" : "v" + position;
      values.put(key, after);
      String date =
          dates.merge(
              key,
              began.toLocalDate().toString(),
              (one, other) -> one.compareTo(other) > 0 ? one : other);
      model.overlay(
          date, Collections.singletonMap(key, after.isEmpty() ? null : row("id", key, "v", after)));
      log.add(
          change(began.toString().substring(8) + ":00", "7:" + position, before, after)
              .replace("'id':1", "'id':" + key));
    }
    List<String> sent = new ArrayList<>(log);
    random.ints(10, 0, log.size()).forEach(again -> sent.add(log.get(again)));
    if (seed % 4 > 0) {
      Collections.shuffle(sent, random);
    }
    TestTable table = api.table("'zone': 'UTC'");
    while (!sent.isEmpty()) {
      List<String> post = sent.subList(0, Math.min(sent.size(), 1 + random.nextInt(4)));
      table.events("debezium", post.toArray(String[]::new)).ok();
      post.clear();
    }
    assertThat(table.rows("versions"))
        .isEqualTo(
            model.versions(List.of(), List.of(), List.of()).stream()
                .<JsonNode>map(JsonFile.MAPPER::valueToTree)
                .toList());
    assertThat(table.rows("journal")).hasSameSizeAs(log);
    table.post("verify").ok();
  }
}
