package io.zipper.contract;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.D2;
import static io.zipper.support.Rows.D3;
import static io.zipper.support.Rows.D4;
import static io.zipper.support.Rows.many;
import static io.zipper.support.Rows.one;
import static io.zipper.support.Rows.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.zipper.support.Api;
import io.zipper.support.TestTable;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What one batch means. */
public interface BatchContract extends Contract {

  @Test
  default void nullEmptyAndTheWordNullAllDiffer() {
    TestTable table = api().table();
    table.full(D1, one(null)).ok();
    table.full(D2, one("")).ok();
    table.full(D3, one("null")).ok();
    assertThat(table.full(D4, one("null")).counts()).isEqualTo("0 0 0 1");
    assertThat(table.spans("v")).containsExactly("NULL 1-2", " 2-3", "null 3-");
  }

  @Test
  default void aDeletedKeyCanReturnUnchanged() {
    TestTable table = api().table();
    table.full(D1, many(2, "A")).ok();
    assertThat(table.full(D2, many(1, "A")).counts()).isEqualTo("0 0 1 1");
    assertThat(table.full(D4, many(2, "A")).counts()).isEqualTo("1 0 0 1");
    assertThat(table.spans("id")).containsExactly("0 1-", "1 1-2", "1 4-");
  }

  @Test
  default void keysAndValuesCompareExactlyAndStayText() {
    List<String> texts =
        List.of(
            "",
            "${hiveconf:x}",
            "'; DROP TABLE t; --",
            "A",
            "\\N",
            "a",
            "a ",
            "a,b\"c\n\r\t\u0001",
            "x\\",
            "{id}",
            "中文😀");
    TestTable table = api().table("'key': ['a', 'b']");
    table.full(D1, texts.stream().map(text -> row("a", text, "b", "1", "v", text)).toList()).ok();
    assertThat(table.incremental(D2, List.of(row("a", "a1", "b", "", "v", "other"))).counts())
        .isEqualTo("1 0 0 0");
    assertThat(table.lines("snapshot?limit=4&date=" + D1, "v")).isEqualTo(texts);
    for (String text : List.of(texts.get(1), texts.get(2), texts.get(7), texts.get(8))) {
      assertThat(table.lines("history?key=" + Api.encode(text) + "&key=1", "v"))
          .containsExactly(text);
    }
  }

  @Test
  default void everyTypeComesBackAsItWent() {
    TestTable table =
        api()
            .table(
                "'columns': {'b': 'boolean', 'i': 'int', 'd': 'double', 'n': 'decimal(38,10)',"
                    + " 'day': 'date', 'at': 'timestamp', 'raw': 'binary'}");
    String row =
        """
        {"id":9223372036854775807,"b":true,"i":-2147483648,"d":0.30000000000000004,"n":1234567890123456789012345678.0123456789,\
        "day":"1500-02-28","at":"2024-03-10T02:30:00.000001","raw":"AP8K\"\
        """;
    table.post("loads/full?date=" + D1, "application/x-ndjson", (row + "}").getBytes(UTF_8)).ok();
    assertThat(
            table
                .post("loads/full?date=" + D2, "application/x-ndjson", (row + "}").getBytes(UTF_8))
                .counts())
        .isEqualTo("0 0 0 1");
    assertThat(table.get("snapshot?format=ndjson").ok().text())
        .isEqualTo(row + ",\"start_date\":\"2024-03-01\",\"end_date\":\"9999-12-31\"}\n");
  }

  @Test
  default void aRefusedLoadChangesNothingAndIsInTheLedger() {
    TestTable table = api().table("'columns': {'id': 'bigint'}");
    table.full(D1, one("A")).ok();
    String load = "loads/incremental?date=" + D2;
    table.csv(load, "id,v\n1,B\n1,C\n").refused(422, "duplicate-key", "'1'");
    table.csv(load, "id,v\n1,B\n,C\n").refused(422, "null-key", "row 2", "'id'");
    table.csv(load, "id,v\n1,B\n2.5,C\n").refused(422, "bad-value", "row 2", "'id'", "'2.5'");
    String run =
        table
            .csv(load, "id\n1\n")
            .refused(422, "missing-column", "'v'", "retired", "renamed")
            .json()
            .get("runId")
            .asString();
    table.incremental("2204-03-02", one("B")).refused(422, "future-date");
    assertThat(table.spans("v")).containsExactly("A 1-");
    assertThat(api().get("/runs/" + run).json().at("/error/code").asString())
        .isEqualTo("missing-column");
    table.get("loads/" + D1).ok();
    table.get("loads/" + D2).refused(409, "load-failed", "missing-column");
    table.get("loads/" + D3).refused(404, "not-loaded");
  }

  @Test
  default void theLatestRowWinsThenTheHighestSequenceThenTheLaterArrival() {
    TestTable table = api().table("'changedAt': ['at'], 'sequence': 'n', 'exclude': ['at', 'n']");
    String load = "loads/incremental?date=" + D1;
    table
        .csv(
            load,
"""
id,v,at,n
1,B,2024-03-01 10:00,10
1,A,2024-03-01 10:00,9
1,Z,2024-03-01 09:00,99
1,B,2024-03-01 10:00,10
""")
        .ok();
    table.csv(load, "id,v,at,n\n1,C,2024-03-01 10:00,2\n").ok();
    assertThat(table.spans("v")).containsExactly("B 1-");
    table.csv(load, "id,v,at,n\n1,D,2024-03-01 10:00,10\n").ok();
    table.csv(load, "id,v,at,n\n1,C,2024-03-01 10:00,2\n").ok();
    assertThat(table.spans("v")).containsExactly("D 1-");
    assertThat(table.lines("journal", "v", "_effective"))
        .containsExactly("Z false", "A false", "B false", "C false", "D true");
  }

  @Test
  default void anOlderRowLosesToOneThatAFullBatchOnlyImplies() {
    TestTable table = api().table("'changedAt': ['at'], 'exclude': ['at']");
    table.csv("loads/full?date=" + D1, "id,v,at\n1,A,2024-03-01 10:00\n").ok();
    table.csv("loads/full?date=" + D2, "id,v,at\n1,A,2024-03-01 10:00\n").ok();
    table.csv("loads/incremental?date=" + D2, "id,v,at\n1,old,2024-03-01 09:00\n").ok();
    assertThat(table.spans("v")).containsExactly("A 1-");
  }

  @Test
  default void anEmptyOrCutExtractCannotWipeTheTable() {
    TestTable table = api().table("'deletedWhen': {'column': 'v', 'equals': 'gone'}");
    table.full(D1, many(300, "A")).ok();
    table.full(D2, List.of()).refused(422, "mass-delete");
    table.full(D2, many(10, "A")).refused(422, "mass-delete", "290 of its 300");
    table.incremental(D1 + "&replace=true", many(5, "A")).refused(422, "mass-delete");
    table.revert(D1).refused(422, "mass-delete");
    assertThat(table.full(D2 + "&dryRun=true", many(300, "gone")).counts()).isEqualTo("0 0 300 0");
    assertThat(table.full(D2 + "&force=mass-delete", many(10, "A")).counts())
        .isEqualTo("0 0 290 10");
  }

  @Test
  default void collidingRetriesAllReportTheSameAndLeaveOneOpenVersion() {
    TestTable table = api().table();
    table.full(D1, one("A")).ok();
    List<CompletableFuture<String>> retries =
        Stream.generate(() ->
                CompletableFuture.supplyAsync(
                    () -> table.incremental(D2, one("B")).counts(),
                    work -> new Thread(work).start()))
            .limit(3)
            .toList();
    assertThat(retries.stream().map(CompletableFuture::join)).containsOnly("0 1 0 0");
    assertThat(table.spans("v")).containsExactly("A 1-2", "B 2-");
    assertThat(table.rows("journal")).hasSize(1);
  }
}
