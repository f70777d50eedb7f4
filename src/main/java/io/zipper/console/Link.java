package io.zipper.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.Collection;
import java.util.List;

/**
 * A path with its query. Values are encoded here, so that no template builds a URL from a user's
 * text.
 */
public record Link(String target) {

  /** Adds a parameter, unless its value is empty. */
  public Link with(String name, String value) {
    return value.isEmpty() ? this : with(name, List.of(value));
  }

  Link with(String name, Collection<String> values) {
    StringBuilder link = new StringBuilder(target);
    values.forEach(value ->
        link.append(link.indexOf("?") < 0 ? '?' : '&')
            .append(name)
            .append('=')
            .append(URLEncoder.encode(value, UTF_8)));
    return new Link(link.toString());
  }

  @Override
  public String toString() {
    return target;
  }
}
