package io.zipper.publish.target;

import static io.zipper.sql.SqlText.commas;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.zipper.local.Spool;
import io.zipper.problem.Code;
import io.zipper.publish.target.CopyShape.CopyColumn;
import io.zipper.source.jdbc.Databases;
import io.zipper.sql.Cancellation;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.sql.Session;
import io.zipper.table.ColumnType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.support.JdbcUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Reads and writes one copy. Each step has a time after which the connection is cut, so that no
 * target can hang it.
 */
public final class CopyConnection implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(2L * Target.LOCK_WAIT_SECONDS);
  private static final long SLOWEST_BYTES_A_SECOND = 20_000;
  private static final long SLOWEST_ROWS_A_SECOND = 5_000;
  private static final int IDS_A_STATEMENT = 5_000;

  private final Databases databases;
  private final CopyName name;
  private final Cancellation cancellation;
  private final List<Connection> opened = new CopyOnWriteArrayList<>();
  private final Connection connection;
  private final Supplier<Target> target;
  private boolean isBusy;

  public CopyConnection(Databases databases, CopyName name, Cancellation cancellation) {
    this.databases = databases;
    this.name = name;
    this.cancellation = cancellation;
    this.connection = connect();
    this.target =
        SingletonSupplier.of(() ->
            databases.isPostgres(name.connection())
                ? new PostgresTarget(connection, name)
                : new MySqlTarget(connection, name, this::connect));
  }

  private Connection connect() {
    try {
      Connection another = databases.connect(name.connection());
      opened.add(another);
      another.setAutoCommit(false);
      return another;
    } catch (SQLException e) {
      throw Code.PUBLISH_FAILED.because(
          "No connection could be made: %s. Check that the database is up, and zipper.connections.%s."
              .formatted(said(e), name.connection()));
    }
  }

  private void hangUp() {
    opened.forEach(Databases::hangUp);
  }

  /** What the target has. It throws if a name is taken by something that is not Zipper's. */
  public CopyState inspect() {
    return inTransaction(PATIENCE, () -> bookmarks().inspect());
  }

  /**
   * Writes rows of the local engine, which have the fields of a shape, to a file for a shipment.
   */
  public void export(Relation rows, Path file) {
    Session local = rows.session();
    local.execute(target.get().export(rows, local.dialect().string(file.toString())));
  }

  /**
   * Applies the shipment in one commit, unless the copy is no longer as it was when that was made.
   */
  public boolean apply(CopyState expected, Shipment shipment) {
    if (!expected.hasBookmarks()) {
      inTransaction(
          PATIENCE,
          () -> {
            bookmarks().createTable();
            return true;
          });
    }
    return inTransaction(
        patienceFor(shipment, expected),
        () -> {
          target.get().lock();
          CopyState found = bookmarks().inspect();
          if (!found.isLike(expected)) {
            return false;
          }
          if (shipment.gone() == null) {
            replace(shipment);
          } else {
            update(found, shipment, shipment.gone());
          }
          bookmarks().save(shipment.bookmark(), shipment.sample());
          return true;
        });
  }

  /** A change of columns or a rebuild may take the server through every row. */
  private static Duration patienceFor(Shipment shipment, CopyState before) {
    boolean reshapes =
        before.bookmark() == null || !before.bookmark().shape().equals(shipment.bookmark().shape());
    long bytes =
        shipment.rows().toFile().length()
            + (shipment.gone() == null ? 0 : shipment.gone().toFile().length());
    return PATIENCE.plusSeconds(
        bytes / SLOWEST_BYTES_A_SECOND
            + (reshapes ? shipment.versions() / SLOWEST_ROWS_A_SECOND : 0));
  }

  private void replace(Shipment shipment) {
    Target sql = target.get();
    CopyShape shape = shipment.bookmark().shape();
    if (shape.columns().isEmpty()) {
      sql.execute("DELETE FROM " + sql.copy());
      sql.createView();
    } else {
      sql.rebuild(shape, shipment.rows(), bookmarks().newComment());
    }
  }

  private void update(CopyState found, Shipment shipment, Path gone) {
    Target sql = target.get();
    CopyShape before = requireNonNull(found.bookmark()).shape();
    CopyShape shape = shipment.bookmark().shape();
    if (!shape.equals(before) || !found.hasView()) {
      reshape(before, shape);
      sql.createView();
    }
    try (Stream<String> ids = Files.lines(gone)) {
      ids.gather(Gatherers.windowFixed(IDS_A_STATEMENT))
          .forEach(
              some -> sql.execute("DELETE FROM " + sql.copy() + " WHERE " + Target.isAnyOf(some)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    sql.upsert(shape, shipment.rows());
  }

  private void reshape(CopyShape before, CopyShape shape) {
    Target sql = target.get();
    sql.keepReadersOut();
    sql.dropColumns(before.without(shape));
    for (CopyColumn old : before.columns()) {
      shape
          .counterpart(old)
          .filter(column -> !column.name().equals(old.name()))
          .ifPresent(renamed -> sql.renameColumn(old, renamed));
    }
    List<CopyColumn> added = shape.without(before);
    if (!added.isEmpty()) {
      sql.execute(
          "ALTER TABLE "
              + sql.copy()
              + " "
              + commas(added, column -> "ADD COLUMN " + sql.declaration(column)));
    }
  }

  /** Adds the copy's rows to the spool, with the shape's fields and bytes as base64. */
  public long read(CopyShape shape, long versions, Spool spool) {
    List<Field> fields = shape.fields();
    return inTransaction(
        PATIENCE.plusSeconds(versions * fields.size() / SLOWEST_ROWS_A_SECOND),
        () -> {
          Target sql = target.get();
          // Closed with the connection: closing it after a failure would read its result to the
          // end.
          Statement statement = connection.createStatement();
          try {
            statement.setFetchSize(sql.fetchSize());

            ResultSet rows =
                statement.executeQuery(
                    "SELECT " + sql.names(shape.columns()) + " FROM " + sql.copy());
            while (rows.next()) {
              for (int i = 0; i < fields.size(); i++) {
                byte[] value = rows.getBytes(i + 1);
                spool.add(
                    value != null && fields.get(i).type().equals(ColumnType.BINARY)
                        ? Base64.getEncoder().encode(value)
                        : value);
              }
              spool.endRow();
            }
            return spool.rows();
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  /** Has the copy rebuilt when it is next looked at. */
  public void distrust() {
    inTransaction(
        PATIENCE,
        () -> {
          target.get().lock();
          bookmarks().forget();
          return true;
        });
  }

  private Bookmarks bookmarks() {
    return new Bookmarks(target.get(), name);
  }

  private <T> T inTransaction(Duration patience, Cancellation.Blocking<T> work) {
    CompletableFuture<Boolean> late =
        new CompletableFuture<Boolean>()
            .completeOnTimeout(true, patience.toSeconds(), TimeUnit.SECONDS);
    var _ =
        late.thenAccept(isLate -> {
          if (isLate) {
            hangUp();
          }
        });
    try {
      return cancellation.during(
          this::hangUp,
          () -> {
            isBusy = true;
            target.get().begin();
            T result = work.call();
            connection.commit();
            isBusy = false;
            return result;
          });
    } catch (SQLException | DataAccessException e) {
      cancellation.check();
      throw Code.PUBLISH_FAILED.because(
          late.getNow(false)
              ? "The database took over %d seconds.".formatted(patience.toSeconds())
              : "The database said: %s."
                  .formatted(
                      said(
                          e instanceof DataAccessException wrapped
                              ? requireNonNullElse(wrapped.getCause(), e)
                              : e)));
    } finally {
      late.complete(false);
    }
  }

  private String said(Throwable failure) {
    return databases.said(name.connection(), failure).replaceFirst("\\.$", "");
  }

  /** What was not committed is rolled back. */
  @Override
  public void close() {
    if (isBusy) {
      // Closing would wait for a statement that is still under way.
      hangUp();
    }
    opened.forEach(JdbcUtils::closeConnection);
  }
}
