package io.zipper.contract;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.D2;
import static io.zipper.support.Rows.D3;
import static io.zipper.support.Rows.D4;
import static io.zipper.support.Rows.one;
import static io.zipper.support.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.zipper.support.TestTable;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Columns come, go and change, and earlier snapshots stay as they were. */
public interface SchemaContract extends Contract {

  @Test
  default void aNewColumnIsNullBeforeItsDateAndGoesWithItsRevert() {
    TestTable table = api().table();
    table.csv("loads/full?date=" + D1, "id,v\n1,A\n").ok();
    table.csv("loads/full?date=" + D3, " V,ID,tier\nA,1,gold\n").ok();
    table
        .csv("loads/full?date=" + D2, "id,v,other\n1,A,x\n")
        .refused(422, "unknown-column", "'other'");
    table.csv("loads/full?date=" + D2, "id,v\n1,B\n").ok();
    assertThat(table.spans("v", "tier")).containsExactly("A NULL 1-2", "B NULL 2-3", "A gold 3-");
    table.revert(D3).ok();
    table.csv("loads/full?date=" + D4, "id,v\n1,B\n").ok();
    assertThat(table.rows("snapshot").get(0).propertyNames())
        .containsExactly("id", "v", "start_date", "end_date");
  }

  @Test
  default void renamedAndRetiredColumnsKeepTheirHistory() {
    TestTable table = api().table();
    table.csv("loads/full?date=" + D1, "id,town,fax\n1,Xi'an,555\n").ok();
    table.define("'key': ['no'], 'renamed': {'town': '城市', 'id': 'no'}, 'retired': ['fax']").ok();
    table.csv("loads/full?date=" + D2, "no,城市\n1,Xi'an\n").ok();
    assertThat(table.csv("loads/full?date=" + D3, "id,town\n1,Xi'an\n").counts())
        .isEqualTo("0 0 0 1");
    assertThat(table.spans("no", "城市", "fax"))
        .containsExactly("1 Xi'an 555 1-2", "1 Xi'an NULL 2-");
  }

  @Test
  default void typesWidenWithoutAFalseVersion() {
    TestTable table = api().table();
    table.full(D1, List.of(row("id", 1, "v", 7, "w", null))).ok();
    assertThat(
            table
                .full(D2, List.of(row("id", 1, "v", 7, "w", null), row("id", 2, "v", 2.5, "w", 3)))
                .counts())
        .isEqualTo("1 0 0 1");
    assertThat(table.get("snapshot").text()).contains("\"v\":7.0,\"w\":null", "\"v\":2.5,\"w\":3");
    table.define("'columns': {'v': 'int'}").refused(409, "definition-conflict", "'v'");
    table.define("'key': ['v']").refused(409, "definition-conflict", "key");
    table.define("'grain': 'hour'").refused(409, "definition-conflict", "grain");
    table.define("'columns': {'id': 'string'}").ok();
    assertThat(table.get("history/2").ok().text()).contains("\"id\":\"2\"");
  }

  @Test
  default void aChangedPolicyDerivesTheVersionsAgain() {
    TestTable table = api().table("'overwrite': ['v']");
    table.full(D1, one(null)).ok();
    table.full(D2, one("A")).ok();
    assertThat(table.full(D3, one("B")).counts()).isEqualTo("0 1 0 0");
    assertThat(table.spans("v")).containsExactly("B 1-");
    table.define("'original': ['v']").ok();
    assertThat(table.spans("v")).containsExactly("A 1-");
    table.define("").ok();
    assertThat(table.spans("v")).containsExactly("NULL 1-2", "A 2-3", "B 3-");
  }
}
