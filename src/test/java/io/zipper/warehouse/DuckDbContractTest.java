package io.zipper.warehouse;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.D2;
import static io.zipper.support.Rows.D3;
import static io.zipper.support.Rows.many;
import static io.zipper.support.Rows.one;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zipper.contract.WarehouseContract;
import io.zipper.local.LocalEngine;
import io.zipper.local.LocalSession;
import io.zipper.sql.Cancellation;
import io.zipper.sql.Relation;
import io.zipper.support.Api;
import io.zipper.support.RandomWalk;
import io.zipper.support.Reply;
import io.zipper.support.Rows;
import io.zipper.support.StatementFault;
import io.zipper.support.TestTable;
import io.zipper.support.Zipper;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The contract on the embedded warehouse, and what only it does. */
class DuckDbContractTest implements WarehouseContract, TransactionContract {
  @Test
  void aFaultInASharedCommitFailsNoPostThatWasTakenAlong() {
    int statement = 1;
    while (aFaultCostsAtMostOnePost(statement)) {
      statement++;
    }
    assertThat(statement).isGreaterThan(15);
  }

  @Override
  public Api api() {
    return Zipper.shared().api();
  }

  @Override
  public Zipper service() {
    return Zipper.shared();
  }

  private static LocalSession bench() {
    return Zipper.shared().context().getBean(LocalEngine.class).open(new Cancellation());
  }

  @ParameterizedTest
  @ValueSource(longs = {2, 3, 4, 5, 6, 7, 8, 9, 10, 11})
  void longRandomWalksMatchTheModel(long seed) {
    new RandomWalk(api(), seed).take(45);
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 2, 3, 4})
  void longStreamsMatchTheModel(long seed) {
    new RandomWalk(api(), seed).stream(6, 5);
  }

  @Test
  void aLongPostKeepsTheOrderAndTheNumbersOfItsLines() {
    TestTable table = api().table("'zone': 'UTC', 'columns': {'v': 'decimal(9,2)'}");
    // One key in one second, so only the order of the lines decides.
    String[] lines =
        IntStream.range(0, 20_000)
            .mapToObj(i ->
                "{'type':'UPDATE','es':1709287200000,'data':[{'id':'1','v':'%d.5'}]}".formatted(i))
            .toArray(String[]::new);
    table.events("canal", lines).ok();
    assertThat(table.spans("v")).containsExactly("19999.50 1-");
    lines[18_999] = "{";
    table.events("canal", lines).refused(422, "bad-event", "Line 19000 ");
  }

  @Test
  void aFaultAfterAnyStatementLeavesTheLoadWhollyThereOrWhollyAbsent() {
    Set<Integer> statuses = new HashSet<>();
    for (int step = 1; ; step++) {
      TestTable table = api().table();
      table.full(D1, one("A")).ok();
      table.full(D3, one("A")).ok();
      // A verify waits for the table's turn, so the fault cannot strike the tidying of the load
      // before.
      table.post("verify").ok();
      Reply reply;
      try (StatementFault fault = new StatementFault(step)) {
        reply = table.full(D2, one("B"));
        if (!fault.hasStruck()) {
          break;
        }
      }
      statuses.add(reply.status());
      boolean committed = reply.status() == 200;
      assertThat(table.spans("v"))
          .as("step %d", step)
          .isEqualTo(committed ? List.of("A 1-2", "B 2-3", "A 3-") : List.of("A 1-"));
      assertThat(table.get("loads/" + D2).status()).isEqualTo(committed ? 200 : 409);
    }
    assertThat(statuses)
        .as("a fault after the commit is still a success")
        .containsExactlyInAnyOrder(200, 503);
  }

  @Test
  void viewsShowTheTablesOwnNamesAndIntervals() {
    TestTable table =
        api()
            .table(
                "'intervals': 'closed', 'openEnd': '9999-99-99', 'startColumn': 'from',"
                    + " 'endColumn': 'to'");
    table.full(D1, one("A")).ok();
    table.full(D3, one("B")).ok();
    try (LocalSession bench = bench()) {
      Function<String, List<String>> read =
          view ->
              bench.list(
                  "SELECT concat_ws(' ', v, \"from\", \"to\") FROM "
                      + table.name()
                      + view
                      + " ORDER BY 1",
                  row -> row.getString(1));
      assertThat(read.apply(""))
          .containsExactly("A 2024-03-01 2024-03-02", "B 2024-03-03 9999-99-99");
      assertThat(read.apply("_current"))
          .isEqualTo(read.apply("_recent"))
          .containsExactly("B 2024-03-03 9999-99-99");
    }
    new TestTable(api(), table.name() + "_current").define("").refused(409, "definition-conflict");
  }

  @Test
  void verifyNamesKeysThatWereChangedFromOutside() {
    TestTable table = api().table();
    table.full(D1, many(3, "A")).ok();
    table.full(D2, many(3, "B")).ok();
    try (LocalSession bench = bench()) {
      bench.execute(
          "UPDATE zipper." + table.name() + "__closed SET till = DATE '2024-03-05' WHERE c1 = 2");
    }
    table
        .post("verify")
        .refused(
            409,
            "history-damaged",
            "'2' have versions that their batches do not give",
            "'2' have overlapping");
  }

  @Test
  void aFullBatchIsLoggedAsItsDifference() {
    TestTable table = api().table();
    table.full(D1, many(500, "A")).ok();
    table.full(D2, many(499, "A")).ok();
    try (LocalSession bench = bench()) {
      assertThat(Relation.of(bench, "log", "zipper." + table.name() + "__log", List.of()).count())
          .isEqualTo(501);
    }
  }

  @Test
  void theEmbeddedEngineCannotReadTheServicesFiles() {
    try (LocalSession bench = bench()) {
      assertThatThrownBy(() ->
              bench.execute(
                  "FROM read_text("
                      + bench.literal(Zipper.shared().dataDir().resolve("instance-id"))
                      + ")"))
          .hasMessageContaining("Permission");
    }
  }

  @Test
  void guardsRefuseALoadThatChangesTooManyKeys() {
    api()
        .put("/tables/guarded", "{'key': 'id', 'guards': {'maxUpdated': 30}}")
        .refused(400, "bad-definition", "5%");
    TestTable table =
        api()
            .table(
                "'guards': {'maxUpdated': '30%', 'maxDeleted': '10%'}, 'deletedWhen': {'column':"
                    + " 'v', 'equals': 'gone'}");
    table.full(Rows.D1, Rows.many(10, "A")).ok();
    table.incremental(Rows.D2, Rows.many(3, "B")).ok();
    table
        .full(Rows.D3, Rows.many(10, null))
        .refused(422, "mass-change", "update 10 of the 10 keys");
    table
        .incremental(Rows.D3, Rows.many(2, "gone"))
        .refused(422, "mass-change", "delete 2 of the 10 keys");
    table.full(Rows.D4 + "&force=mass-change", Rows.many(10, null)).ok();
    table.full(Rows.D4, Rows.many(10, null)).ok();
    String metrics = api().get("/actuator/prometheus").text();
    assertThat(metrics)
        .contains("zipper_table_missing_dates{table=\"%s\"} 1.0".formatted(table.name()));
    assertThat(metrics)
        .containsPattern("zipper_table_behind_seconds\\{table=\"%s\"} \\d".formatted(table.name()));
  }
}
