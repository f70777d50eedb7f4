package io.zipper.publish;

import io.zipper.history.Keys;
import io.zipper.history.Layout;
import io.zipper.history.plan.Difference;
import io.zipper.local.LocalEngine;
import io.zipper.local.LocalSession;
import io.zipper.local.Scratch;
import io.zipper.local.Spool;
import io.zipper.publish.target.Bookmark;
import io.zipper.publish.target.CopyConnection;
import io.zipper.publish.target.CopyName;
import io.zipper.source.jdbc.Databases;
import io.zipper.sql.Cancellation;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.table.Table;
import io.zipper.warehouse.Reading;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** Compares a copy with its table, row for row. */
@Component
class CopyCheck {
  private final Databases databases;
  private final CopySync sync;
  private final LocalEngine localEngine;

  CopyCheck(Databases databases, CopySync sync, LocalEngine localEngine) {
    this.databases = databases;
    this.sync = sync;
    this.localEngine = localEngine;
  }

  /**
   * Some keys whose rows differ in the copy, once that is current. It is then marked for
   * rebuilding.
   */
  Optional<String> differingKeys(CopyName name, Cancellation cancellation) {
    // It goes round again only if another instance has moved the copy on meanwhile.
    while (true) {
      try (Scratch scratch = localEngine.newScratch();
          Spool held = new Spool(scratch.newFile("csv"))) {
        Path expected = scratch.newFile("parquet");
        Table table = sync.run(name, cancellation, reading -> writeExpected(reading, expected));
        Bookmark bookmark = CopyRows.bookmarkOf(table);
        if (bookmark.equals(Bookmark.EMPTY) || !CopyName.of(table).equals(Optional.of(name))) {
          return Optional.empty();
        }
        try (CopyConnection copy = new CopyConnection(databases, name, cancellation)) {
          copy.read(bookmark.shape(), table.size().versions(), held);
          if (copy.inspect().holds(bookmark)) {
            Optional<String> keys = compare(table, expected, held, cancellation);
            keys.ifPresent(_ -> copy.distrust());
            return keys;
          }
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private static void writeExpected(Reading reading, Path file) {
    if (new Layout(reading.table()).isStored()) {
      reading
          .local()
          .execute(
              "COPY (%s) TO %s (FORMAT parquet)"
                  .formatted(new CopyRows(reading).all().query(), reading.local().literal(file)));
    }
  }

  private Optional<String> compare(
      Table table, Path expected, Spool held, Cancellation cancellation) {
    List<Field> fields = CopyRows.bookmarkOf(table).shape().fields();
    return localEngine
        .admission()
        .withMemory(
            cancellation,
            () -> {
              try (LocalSession local = localEngine.open(cancellation)) {
                local.expectColumns(fields.size());
                Relation versions =
                    Relation.of(
                        local,
                        "expected",
                        "read_parquet(" + local.literal(expected) + ", hive_partitioning = false)",
                        fields);
                return Keys.sample(
                    new Layout(table),
                    Difference.between(versions, held.finishWithBase64(local, fields), List.of()));
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            });
  }
}
