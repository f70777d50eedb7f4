package io.zipper.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import tools.jackson.databind.JsonNode;

/** A client of one running service. */
public record Api(String base, String token) {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final AtomicLong TABLES =
      new AtomicLong(System.currentTimeMillis() % 1_000_000_000 * 100);

  public Api as(String otherToken) {
    return new Api(base, otherToken);
  }

  public static String encode(String value) {
    return URLEncoder.encode(value, UTF_8).replace("+", "%20");
  }

  public <T> HttpResponse<T> send(
      String method,
      String path,
      HttpRequest.BodyPublisher body,
      HttpResponse.BodyHandler<T> handler,
      String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(base + path))
            .method(method, body)
            .timeout(Duration.ofMinutes(30));
    if (headers.length > 0) {
      request.headers(headers);
    }
    if (token != null) {
      request.header("Authorization", "Bearer " + token);
    }
    try {
      return HTTP.send(request.build(), handler);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }

  public Reply call(String method, String path, byte[] body, String... headers) {
    return new Reply(
        send(
            method,
            path,
            HttpRequest.BodyPublishers.ofByteArray(body),
            HttpResponse.BodyHandlers.ofByteArray(),
            headers));
  }

  public Reply call(String method, String path, String... headers) {
    return call(method, path, new byte[0], headers);
  }

  public Reply get(String path) {
    return call("GET", path);
  }

  /** Sends a JSON document, in which ' stands for ". */
  public Reply put(String path, String json) {
    return call(
        "PUT", path, json.replace('\'', '"').getBytes(UTF_8), "Content-Type", "application/json");
  }

  public Reply sql(String statement) {
    return sql("", statement);
  }

  /** With parameters, as in {@code ?limit=1}. */
  public Reply sql(String query, String statement) {
    return call("POST", "/sql" + query, statement.getBytes(UTF_8), "Content-Type", "text/plain");
  }

  /**
   * A new table. Its key is {@code id} unless the fields, in which ' stands for ", say otherwise.
   */
  public TestTable table(String fields) {
    TestTable table = new TestTable(this, "t" + TABLES.incrementAndGet());
    table.define(fields).is(201);
    return table;
  }

  public TestTable table() {
    return table("");
  }

  /** Waits for a run to have that status. */
  public JsonNode awaitRun(String id, String status) {
    return await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> get("/runs/" + id).json(), run -> run.get("status").asString().equals(status));
  }
}
