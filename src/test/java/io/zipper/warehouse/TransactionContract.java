package io.zipper.warehouse;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.D2;
import static io.zipper.support.Rows.many;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zipper.history.Change;
import io.zipper.history.plan.WholeHistory;
import io.zipper.problem.Code;
import io.zipper.query.Literals;
import io.zipper.run.Runner;
import io.zipper.support.TestTable;
import io.zipper.support.Zipper;
import io.zipper.table.BusinessDate;
import io.zipper.table.FollowState;
import io.zipper.table.Table;
import io.zipper.table.TableName;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** What a commit promises to a reader of a log. No call over HTTP shows it. */
interface TransactionContract {

  Zipper service();

  private Warehouse warehouse() {
    return service().context().getBean(Warehouse.class);
  }

  /** Commits a change to each of the tables, while no run has the first. */
  default void commit(List<TestTable> tables, Function<Reading, Change> change) {
    List<TableName> names = tables.stream().map(table -> new TableName(table.name())).toList();
    service()
        .context()
        .getBean(Runner.class)
        .exclusively(
            names.get(0),
            cancellation -> {
              try (Transaction transaction = warehouse().begin(names, cancellation)) {
                transaction.commit(names.stream().map(transaction::table).map(change).toList());
                return names;
              }
            });
  }

  /** Takes the key 0 out, and notes the position. */
  static Function<Reading, Change> reaching(String position) {
    return stored -> {
      Table table = stored.table().revised();
      return WholeHistory.erase(
          stored,
          table.following(FollowState.starting(Map.of(), BusinessDate.DAWN).broken(position)),
          Literals.isKey(stored, List.of("0")));
    };
  }

  /** Each table's position and number of keys. */
  default List<String> positionsOf(List<TestTable> tables) {
    return tables.stream()
        .map(table ->
            warehouse()
                    .get(new TableName(table.name()))
                    .followState()
                    .map(FollowState::gap)
                    .orElse(null)
                + " "
                + table.rows("snapshot").size())
        .toList();
  }

  /** Two tables with two keys each, whose runs have ended. */
  default List<TestTable> twoTables() {
    List<TestTable> tables = List.of(service().api().table(), service().api().table());
    tables.forEach(table -> table.full(D1, many(2, "A")).ok());
    tables.forEach(table ->
        service()
            .context()
            .getBean(Runner.class)
            .exclusively(new TableName(table.name()), _ -> table));
    return tables;
  }

  @Test
  default void severalTablesAndTheirPositionAreCommittedTogetherOrNotAtAll() {
    List<TestTable> tables = twoTables();
    assertThatThrownBy(() ->
            commit(
                tables,
                stored -> {
                  stored
                      .session()
                      .cancellation()
                      .fenceWith(() -> {
                        throw Code.INTERRUPTED.because("Stopped at the last moment.");
                      });
                  return reaching("bin.1:100").apply(stored);
                }))
        .hasMessageContaining("last moment");
    assertThat(positionsOf(tables)).containsOnly("null 2");

    commit(tables, reaching("bin.1:200"));
    assertThat(positionsOf(tables)).containsOnly("bin.1:200 1");
    tables.get(1).incremental(D2, many(3, "B")).ok();
    assertThat(positionsOf(tables)).containsExactly("bin.1:200 1", "bin.1:200 3");
  }
}
