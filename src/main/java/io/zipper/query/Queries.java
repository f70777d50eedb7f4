package io.zipper.query;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.settings.Settings;
import io.zipper.source.file.FileFormat;
import io.zipper.sql.Cancellation;
import io.zipper.table.TableName;
import io.zipper.warehouse.Reading;
import io.zipper.warehouse.Warehouse;
import io.zipper.web.Hangups;
import io.zipper.workbench.Scratch;
import io.zipper.workbench.Workbench;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ContentDisposition;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Service;

/**
 * Runs queries within their bounds: so many at once, for so long, and only while the caller waits.
 */
@Service
public class Queries implements AutoCloseable {
  private static final int POLL_MILLIS = 20;
  private static final int CHUNK_BYTES = 1 << 18;

  private final Warehouse warehouse;
  private final Workbench workbench;
  private final Settings.Queries settings;
  private final ExecutorService pool;
  private final Semaphore places;

  /** What the caller's thread does while it waits. */
  private interface Meanwhile {
    void run() throws IOException;
  }

  Queries(Warehouse warehouse, Workbench workbench, Settings settings) {
    this.warehouse = warehouse;
    this.workbench = workbench;
    this.settings = settings.queries();
    this.pool =
        Executors.newFixedThreadPool(
            this.settings.concurrent(), new CustomizableThreadFactory("query-"));
    this.places = new Semaphore(this.settings.concurrent() + this.settings.maxWaiting());
  }

  public Page page(
      TableName table,
      Function<Reading, Query> question,
      int size,
      @Nullable String after,
      HttpServletRequest request)
      throws IOException {
    return run(
        table,
        reading -> Page.of(reading, question.apply(reading), size, after),
        request,
        () -> {});
  }

  /** Answers with a page, or with the whole result as a file. */
  void answer(
      TableName table,
      Function<Reading, Query> question,
      Delivery delivery,
      HttpServletRequest request,
      HttpServletResponse response)
      throws IOException {
    Optional<FileFormat> format = delivery.file();
    if (format.isEmpty()) {
      Page page = page(table, question, delivery.pageSize(), delivery.after(), request);
      response.setContentType(MediaType.APPLICATION_JSON_VALUE);
      page.writeTo(response.getOutputStream());
      return;
    }
    try (Scratch scratch = workbench.newScratch()) {
      Path file = scratch.newFile(requireNonNull(delivery.format()));
      AtomicLong sent = new AtomicLong();
      List<String> warnings = new CopyOnWriteArrayList<>();
      Runnable describe =
          () -> describe(response, format.get(), table + "." + delivery.format(), warnings);
      run(
          table,
          reading -> {
            Query query = question.apply(reading);
            warnings.addAll(query.warnings());
            Export.write(
                reading, query, format.get(), Boolean.TRUE.equals(delivery.verbatim()), file);
            return file;
          },
          request,
          // Held back until there is a chunk, so that an early failure can still be a problem
          // response.
          () -> sendNewBytes(file, sent, CHUNK_BYTES, describe, response));
      sendNewBytes(file, sent, 0, describe, response);
    }
  }

  private static void describe(
      HttpServletResponse response, FileFormat format, String filename, List<String> warnings) {
    // A warning can quote a column's name, and a header takes only printable ASCII.
    warnings.forEach(
        warning -> response.addHeader("Zipper-Warning", warning.replaceAll("[^ -~]", "?")));
    response.setContentType(
        format.mediaType() + (format == FileFormat.CSV ? ";charset=UTF-8" : ""));
    response.setHeader(
        HttpHeaders.CONTENT_DISPOSITION,
        ContentDisposition.attachment().filename(filename).build().toString());
  }

  private static void sendNewBytes(
      Path file, AtomicLong sent, int atLeast, Runnable describe, HttpServletResponse response)
      throws IOException {
    long waiting = file.toFile().length() - sent.get();
    if (waiting < atLeast) {
      return;
    }
    if (sent.get() == 0) {
      describe.run();
    }
    try (InputStream in = Files.newInputStream(file)) {
      in.skipNBytes(sent.get());
      sent.addAndGet(
          IOUtils.copyLarge(in, response.getOutputStream(), 0, waiting, new byte[CHUNK_BYTES]));
    }
  }

  private <T> T run(
      TableName table, Function<Reading, T> work, HttpServletRequest request, Meanwhile meanwhile)
      throws IOException {
    if (!places.tryAcquire()) {
      throw Code.BUSY.because(settings.maxWaiting() + " queries are already waiting. Retry later.");
    }
    Cancellation cancellation = new Cancellation();
    CompletableFuture<T> result =
        CompletableFuture.supplyAsync(
            () -> {
              try (Reading reading = warehouse.read(table, cancellation)) {
                return work.apply(reading);
              } finally {
                places.release();
              }
            },
            pool);
    long deadline = System.nanoTime() + settings.timeout().toNanos();
    try {
      while (true) {
        try {
          return result.get(POLL_MILLIS, TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
          checkStillWanted(deadline, request);
          meanwhile.run();
        }
      }
    } catch (ExecutionException e) {
      throw Problem.from(requireNonNullElse(e.getCause(), e));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Code.INTERRUPTED.because("The service is stopping. Retry when it is back.", e);
    } finally {
      cancellation.cancel(Code.CANCELLED.because("Nobody waits for the query any more."));
    }
  }

  private void checkStillWanted(long deadline, HttpServletRequest request) {
    if (System.nanoTime() - deadline > 0) {
      throw Code.TIMED_OUT.because(
          "The query ran past its limit of %d seconds. Narrow it, or raise zipper.queries.timeout."
              .formatted(settings.timeout().toSeconds()));
    }
    if (Hangups.hasHungUp(request)) {
      throw Code.CANCELLED.because("The caller hung up.");
    }
  }

  /** The queries that are running or waiting. */
  public int active() {
    return settings.concurrent() + settings.maxWaiting() - places.availablePermits();
  }

  @Override
  public void close() {
    pool.shutdownNow();
  }
}
