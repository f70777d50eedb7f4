package io.zipper.sql;

import static io.zipper.sql.Sql.TRUE;
import static io.zipper.sql.Sql.integer;
import static io.zipper.sql.Sql.min;
import static io.zipper.sql.Sql.string;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zipper.local.LocalEngine;
import io.zipper.local.LocalSession;
import io.zipper.support.Zipper;
import io.zipper.table.ColumnType;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A plan that is wrong fails as it is built, and one that is right reads as named steps. */
class RelationTest {

  private static final Field ID = new Field("id", ColumnType.BIGINT);
  private static final Field NAME = new Field("name", ColumnType.STRING);

  private final LocalSession session =
      Zipper.shared().context().getBean(LocalEngine.class).open(new Cancellation());
  private final Relation rows =
      Relation.of(
          session,
          "rows",
          "(SELECT range AS id, 'n' || (range % 2) AS name FROM range(4))",
          List.of(ID, NAME));

  @AfterEach
  void close() {
    session.close();
  }

  @Test
  void aWrongNameOrTypeIsRefusedBeforeAnythingRuns() {
    assertThatThrownBy(() -> rows.select(List.of(ID)).where(NAME.isNull()))
        .hasMessageContaining("no name of type string among [id]");
    assertThatThrownBy(() -> rows.where(ID)).hasMessageContaining("id is of type bigint");
    assertThatThrownBy(() -> ID.eq(NAME)).hasMessageContaining("name is of type string");
    assertThatThrownBy(() -> rows.join(rows, TRUE)).hasMessageContaining("share a field");
    assertThatThrownBy(() -> rows.unionAll(rows.select(List.of(ID))))
        .hasMessageContaining("no name");
  }

  @Test
  void eachStepSeesWhatTheOneBeforeItLeft() {
    Expr previous = Window.per(List.of()).ascending(List.of(ID)).previous(ID);
    Expr odd = NAME.eq(string("n1"));
    assertThat(ids(rows.with(previous.as(ID)).where(odd))).containsExactly(0L, 2L);
    assertThat(ids(rows.where(odd).with(previous.as(ID)).where(ID.isNotNull())))
        .containsExactly(1L);
    assertThat(ids(rows.with(ID.plus(ID).as(ID)).with(ID.minus(integer(1).minus(ID)).as(ID))))
        .containsExactly(-1L, 3L, 7L, 11L);
    assertThat(ids(rows.orderBy(List.of(ID)).limit(2).where(odd))).containsExactly(1L);
    assertThat(rows.distinct().select(List.of(NAME)).count()).isEqualTo(4);
    assertThat(rows.with(integer(2).as(ID)).groupBy(List.of(ID), min(NAME).as(NAME)).count())
        .isEqualTo(1);
  }

  @Test
  void aUnionGoesByNameAndAStepThatIsReadTwiceIsWrittenOnce() {
    Relation low = rows.where(ID.lt(integer(2))).named("low");
    Relation both =
        low.semiJoin(rows, List.of(ID))
            .unionAll(
                rows.antiJoin(
                        low.as(new Alias("x")).with(new Alias("x").of(ID).as(ID)), List.of(ID))
                    .select(List.of(NAME, ID)));
    assertThat(ids(both)).containsExactly(0L, 1L, 2L, 3L);
    assertThat(both.query()).startsWith("WITH low_1 AS ").containsOnlyOnce("id < 2");
  }

  private static List<Long> ids(Relation relation) {
    return relation.fetch(List.of(ID)).stream().map(row -> row.number(ID)).sorted().toList();
  }
}
