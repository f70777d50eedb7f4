package io.zipper.contract;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.D2;
import static io.zipper.support.Rows.D3;
import static io.zipper.support.Rows.D4;
import static io.zipper.support.Rows.one;
import static org.assertj.core.api.Assertions.assertThat;

import io.zipper.support.TestTable;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Purging, erasing and dropping. */
public interface MaintenanceContract extends Contract {

  @Test
  default void aPurgeLeavesLaterSnapshotsUntouched() {
    TestTable table = api().table("'original': ['o']");
    table.csv("loads/full?date=" + D1, "id,v,o\n1,A,first\n2,A,x\n3,A,x\n").ok();
    table.csv("loads/full?date=" + D2, "id,v,o\n1,B,second\n2,A,x\n").ok();
    table.csv("loads/full?date=" + D4, "id,v,o\n1,C,third\n2,A,x\n").ok();
    assertThat(table.post("purge?before=" + D2).counts()).isEqualTo("0 0 2 0");
    table.get("snapshot?date=" + D1).refused(410, "purged");
    table.revert(D2).refused(410, "purged");
    table.csv("loads/incremental?date=" + D3, "id,v,o\n2,Z,y\n").ok();
    assertThat(table.spans("id", "v", "o"))
        .containsExactly("1 B first 2-4", "1 C first 4-", "2 A x 1-3", "2 Z x 3-4", "2 A x 4-");
    table.post("verify").ok();
  }

  @Test
  default void anErasedKeyIsGoneEverywhereAndStaysGone() {
    TestTable table = api().table();
    String file = "id,v\nsecret,A\nother,A\n";
    table.csv("loads/incremental?date=" + D1, file).ok();
    table.csv("loads/incremental?date=" + D2, "id,v\nsecret,B\n").ok();
    table
        .csv("loads/incremental?date=" + D3, "id,v\nsecret,B\nsecret,C\n")
        .refused(422, "duplicate-key", "secret");
    table
        .csv("loads/incremental?date=" + D3, "secret,B\n")
        .refused(422, "missing-column", "secret,B");
    api().call("DELETE", table.path() + "/history/secret").ok();
    api().call("DELETE", table.path() + "/history?key=unknown").refused(404, "no-such-key");
    assertThat(table.csv("loads/full?replace=true&date=" + D1, file).warnings()).contains("erased");
    assertThat(
            table.get("versions").text()
                + table.get("journal").text()
                + api().get("/runs?table=" + table.name()).text())
        .contains("other")
        .doesNotContain("secret");
    table.post("verify").ok();
  }

  @Test
  default void aDroppedTableCanStartAgain() {
    TestTable table = api().table();
    table.full(D1, one("A")).ok();
    api().call("DELETE", table.path()).refused(400, "bad-request", "confirm=");
    api().call("DELETE", table.path() + "?confirm=" + table.name()).ok();
    table.get("loads/" + D1).refused(400, "no-such-table");
    table.define("'key': ['v']").is(201);
    table.full(D2, one("B")).ok();
    assertThat(table.spans("v")).containsExactly("B 2-");
  }

  @Test
  default void anErasedKeyStaysAwayOnceItsTypeHasWidened() {
    for (List<String> types :
        List.of(List.of("int", "double", "5"), List.of("decimal(4,2)", "string", "1.50"))) {
      TestTable table = api().table("'columns': {'id': '" + types.get(0) + "'}");
      String file = "id,v\n" + types.get(2) + ",erased\n7,kept\n";
      table.csv("loads/full?date=" + D1, file).ok();
      api().call("DELETE", table.path() + "/history/" + types.get(2)).ok();
      table.define("'columns': {'id': '" + types.get(1) + "'}").ok();
      table.csv("loads/full?date=" + D1, file).ok();
      assertThat(table.spans("v")).containsExactly("kept 1-");
      api().call("DELETE", table.path() + "/history/" + types.get(2)).ok();
    }
  }

  @Test
  default void aPurgeStopsAtTheNewestDataThatIsLeft() {
    TestTable table = api().table("'zone': 'UTC'");
    table.csv("loads/full?date=" + D1, "id\n1\n").ok();
    table.events("canal", "{'type':'INSERT','es':1709546400000,'data':[{'id':'2'}]}").ok();
    table.revert(D4).ok();
    assertThat(table.post("purge?before=" + D4).warnings()).contains("ends on " + D1);
    table.csv("loads/full?date=" + D2, "id\n1\n").ok();
  }

  @Test
  default void equalDoublesAreStillEqualAsText() {
    TestTable table = api().table("'columns': {'v': 'double'}");
    table.csv("loads/full?date=" + D1, "id,v\n1,0.0\n").ok();
    table.csv("loads/incremental?date=" + D2, "id,v\n1,-0.0\n").ok();
    table.define("'columns': {'v': 'string'}").ok();
    table.post("verify").ok();
  }

  @Test
  default void aFilterErasesOrRedactsOnePersonsKeysForGood() {
    TestTable orders = api().table();
    String first = "id,buyer,address\n1,ann,Elm\n2,bob,Oak\n3,ann,Elm\n";
    orders.csv("loads/full?date=" + D1, first).ok();
    orders.csv("loads/full?date=" + D2, "id,buyer,address\n1,ann,Ash\n2,bob,Yew\n3,cy,Fir\n").ok();
    orders.post("erase?filter=buyer:ann&redact=id").refused(400, "bad-request", "'id'");
    assertThat(orders.post("erase?filter=buyer:ann&dryRun=true").counts()).isEqualTo("0 0 2 0");

    orders.post("erase?filter=buyer:ann&redact=address").ok();
    orders.post("erase?filter=address:Oak").ok();
    orders.csv("loads/full?replace=true&date=" + D1, first).ok();
    assertThat(orders.spans("id", "buyer", "address"))
        .containsExactly("1 ann NULL 1-", "3 ann NULL 1-2", "3 cy NULL 2-");
    orders.post("verify").ok();
  }
}
