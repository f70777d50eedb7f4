package io.zipper.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.zipper.source.file.JsonFile;
import java.net.http.HttpResponse;
import java.util.Arrays;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** An HTTP answer, with the assertions that most tests make of one. */
public record Reply(HttpResponse<byte[]> response) {

  public int status() {
    return response.statusCode();
  }

  public String text() {
    return new String(response.body(), UTF_8);
  }

  public JsonNode json() {
    return JsonFile.MAPPER.readTree(response.body());
  }

  public Reply is(int status) {
    if (status() != status) {
      throw new AssertionError(
          "Expected " + status + " from " + response.uri() + ", got " + status() + ": " + text());
    }
    return this;
  }

  public Reply ok() {
    return is(200);
  }

  /** Asserts a problem with that status and code, whose detail has each of the fragments. */
  public Reply refused(int status, String code, String... fragments) {
    is(status);
    assertThat(response.headers().firstValue("Content-Type")).contains("application/problem+json");
    assertThat(json().path("code").asString()).as(text()).isEqualTo(code);
    Arrays.stream(fragments)
        .forEach(fragment -> assertThat(json().path("detail").asString()).contains(fragment));
    return this;
  }

  /** A successful run's counts: inserted, updated, deleted and unchanged. */
  public String counts() {
    return Rows.lines(
            List.of(ok().json().get("rows")), "inserted", "updated", "deleted", "unchanged")
        .get(0);
  }

  /** A successful run's effect: inserted, updated and deleted. */
  public String effect() {
    return Rows.lines(List.of(ok().json().get("effect")), "inserted", "updated", "deleted").get(0);
  }

  public String warnings() {
    return ok().json().get("warnings").toString();
  }

  public List<JsonNode> rows() {
    return List.copyOf(ok().json().get("rows").values());
  }
}
