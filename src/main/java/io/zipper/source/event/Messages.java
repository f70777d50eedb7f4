package io.zipper.source.event;

import io.zipper.problem.Code;
import io.zipper.problem.Limits;
import io.zipper.problem.Problem;
import io.zipper.source.file.JsonFile;
import io.zipper.source.file.Upload;
import java.io.BufferedReader;
import java.io.IOException;
import java.time.DateTimeException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.databind.JsonNode;

/** The messages of a post, one on each line. A fault in any is reported by its line. */
final class Messages {
  // Enough to keep the cores busy, and few enough to keep the heap flat.
  private static final int CHUNK_CHARS = 1 << 16;
  private static final int CHARS_AHEAD = 1 << 20;
  // Not the common pool, which leaves a core to a caller that here has little to do.
  private static final Executor CORES =
      new ForkJoinPool(Runtime.getRuntime().availableProcessors());

  private final Upload upload;
  private final Decoder decoder;

  /** What is done with each message's result, in the order of the lines. */
  interface Handler<T> {
    void handle(T result) throws IOException;
  }

  /** A line's result, or why it has none. A line that is about no table has neither. */
  private record Parsed<T>(@Nullable T result, @Nullable RuntimeException fault) {}

  /** Lines that some core is reading. */
  private record Chunk<T>(int chars, CompletableFuture<List<Parsed<T>>> lines) {}

  Messages(Upload upload, Decoder decoder) {
    this.upload = upload;
    this.decoder = decoder;
  }

  /**
   * Reads every message that is about a table.
   *
   * @param reading takes the table and the message, on any thread
   */
  <T> void each(BiFunction<Subject, JsonNode, T> reading, Handler<T> handler) throws IOException {
    try (BufferedReader text = upload.text()) {
      Queue<Chunk<T>> ahead = new ArrayDeque<>();
      long chars = 0;
      long number = 0;
      boolean ended = false;
      while (!ended) {
        Chunk<T> next = chunk(text, reading);
        ahead.add(next);
        chars += next.chars();
        ended = next.chars() == 0;
        while (!ahead.isEmpty() && (ended || chars > CHARS_AHEAD)) {
          Chunk<T> oldest = ahead.remove();
          chars -= oldest.chars();
          for (Parsed<T> line : oldest.lines().join()) {
            handle(++number, line, handler);
          }
        }
      }
    }
  }

  private <T> Chunk<T> chunk(BufferedReader text, BiFunction<Subject, JsonNode, T> reading)
      throws IOException {
    List<String> lines = new ArrayList<>();
    int chars = 0;
    while (chars < CHUNK_CHARS) {
      String line = text.readLine();
      if (line == null) {
        break;
      }
      lines.add(line);
      chars += line.length() + 1;
    }
    return new Chunk<>(
        chars,
        CompletableFuture.supplyAsync(
            () -> lines.stream().map(json -> read(json, reading)).toList(), CORES));
  }

  private <T> Parsed<T> read(String json, BiFunction<Subject, JsonNode, T> reading) {
    try {
      JsonNode message = JsonFile.MAPPER.readTree(json);
      Optional<Subject> table =
          message.isNull() || message.isMissingNode() ? Optional.empty() : decoder.table(message);
      return new Parsed<>(table.map(name -> reading.apply(name, message)).orElse(null), null);
    } catch (RuntimeException e) {
      return new Parsed<>(null, e);
    }
  }

  private static <T> void handle(long number, Parsed<T> line, Handler<T> handler)
      throws IOException {
    try {
      if (line.fault() != null) {
        throw line.fault();
      }
      if (line.result() != null) {
        handler.handle(line.result());
      }
    } catch (Event.Undecodable e) {
      throw refusal(number, String.valueOf(e.getMessage()));
    } catch (StreamConstraintsException e) {
      throw Limits.tooLong("A value in line " + number);
    } catch (JacksonException e) {
      throw refusal(
          number,
          "it is not the JSON that the format has: "
              + e.getOriginalMessage()
              + ". Send one message on each line");
    } catch (IllegalArgumentException | DateTimeException | ArithmeticException e) {
      throw refusal(
          number,
          "a value is not what its type says: " + e.getMessage() + ". Mend or remove the line");
    }
  }

  private static Problem refusal(long line, String causeAndRemedy) {
    return Code.BAD_EVENT.because(
        "Line %d was refused, and with it the whole post: %s.".formatted(line, causeAndRemedy));
  }
}
