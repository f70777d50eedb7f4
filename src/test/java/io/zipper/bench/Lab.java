package io.zipper.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.zipper.source.file.FileFormat;
import io.zipper.support.Database;
import io.zipper.support.Processes;
import io.zipper.support.TestTable;
import io.zipper.support.ZipperProcess;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;

/** A DuckDB database of the benchmark's own, which makes the data and runs the baselines. */
final class Lab implements AutoCloseable {
  private final Path folder = Processes.folder("lab");
  private Connection duckDb;

  Lab() {
    open();
  }

  /** DuckDB scans text faster once it has read it from the file, and a baseline gets that too. */
  void reopen() {
    close();
    open();
  }

  private void open() {
    try {
      duckDb = DriverManager.getConnection("jdbc:duckdb:" + folder.resolve("lab.duckdb"));
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    run("SET memory_limit = '9GB'");
  }

  void run(String sql) {
    try (Statement statement = duckDb.createStatement()) {
      statement.execute(sql);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  List<String> lines(String query) {
    try {
      return Database.lines(duckDb, query);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  Path path(String name) {
    return folder.resolve(name);
  }

  /** Writes the query's rows to a file, in the format of its extension. */
  Path file(String name, String query) {
    run("COPY (" + query + ") TO '" + path(name) + "'");
    return path(name);
  }

  /** Loads a query's rows as that day's batch, and returns the seconds that the call took. */
  double load(TestTable table, String kind, int day, String query) {
    return upload(
        table, "loads/" + kind + "?date=" + Shape.date(day), file("batch.parquet", query));
  }

  /** Posts a file, and returns the seconds from the request to its answer. */
  static double upload(TestTable table, String action, Path file) {
    String name = file.getFileName().toString();
    String type = FileFormat.named(name.substring(name.lastIndexOf('.'))).orElseThrow().mediaType();
    // Large buffers, since the client shares the machine with the service.
    return Report.seconds(() -> {
      try {
        HttpURLConnection call =
            (HttpURLConnection)
                URI.create(table.api().base() + table.path() + "/" + action)
                    .toURL()
                    .openConnection();
        call.setDoOutput(true);
        call.setFixedLengthStreamingMode(Files.size(file));
        call.setRequestProperty("Content-Type", type);
        try (OutputStream out = call.getOutputStream();
            InputStream in = Files.newInputStream(file)) {
          IOUtils.copy(in, out, 1 << 20);
        }
        if (call.getResponseCode() != 200) {
          throw new IllegalStateException(new String(call.getErrorStream().readAllBytes(), UTF_8));
        }
        call.getInputStream().transferTo(OutputStream.nullOutputStream());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    });
  }

  static double download(TestTable table, String query, OutputStream out) {
    return Report.seconds(() -> {
      try (InputStream in =
          URI.create(table.api().base() + table.path() + "/" + query).toURL().openStream()) {
        IOUtils.copy(in, out, 1 << 20);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    });
  }

  /** Waits for the table's turn, and so for the tidying after its last load. */
  static double settle(TestTable table) {
    return Report.seconds(() -> table.revert("2000-01-01").is(404));
  }

  /** A figure of a process's memory, by its name in Linux. */
  static long memoryMib(Process process, String figure) {
    try (Stream<String> status = Files.lines(Path.of("/proc/" + process.pid(), "status"))) {
      return Long.parseLong(
              status
                  .filter(line -> line.startsWith(figure))
                  .collect(joining())
                  .replaceAll("\\D", ""))
          >> 10;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The service, with any settings that the property {@code settings} adds. */
  static ZipperProcess service(List<String> jvmOptions, List<String> settings) {
    List<String> all = new ArrayList<>(settings);
    Optional.ofNullable(System.getProperty("settings"))
        .ifPresent(more -> all.addAll(List.of(more.split(",", -1))));
    return new ZipperProcess(jvmOptions, all);
  }

  @Override
  public void close() {
    try {
      duckDb.close();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
