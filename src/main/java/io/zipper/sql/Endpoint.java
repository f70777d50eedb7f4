package io.zipper.sql;

import org.jspecify.annotations.Nullable;

/** How to reach a database. It comes from the service's settings, and never from or to a caller. */
public record Endpoint(String url, @Nullable String username, @Nullable String password) {

  /** The message without the URL or the password, either of which a driver may repeat. */
  public String scrub(String message) {
    String scrubbed =
        message.replace(url, "its URL").replaceAll("(?i)(password=)[^&;\\s]*", "$1***");
    return password == null || password.isEmpty() ? scrubbed : scrubbed.replace(password, "***");
  }

  @Override
  public String toString() {
    return "Endpoint";
  }
}
