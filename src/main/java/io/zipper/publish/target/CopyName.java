package io.zipper.publish.target;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.table.Definition;
import io.zipper.table.Table;
import io.zipper.table.TableName;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * Where a table's copy lies.
 *
 * @param schema none for the connection's own
 */
public record CopyName(TableName owner, String connection, @Nullable String schema, String table) {
  // PostgreSQL would cut the view's name short after 63 bytes.
  private static final Pattern VALID = Pattern.compile("(?:([\\w$-]{1,63})\\.)?(\\w{1,55})");

  /** Refuses a name that not every target takes. */
  public static Optional<CopyName> of(TableName owner, Definition definition) {
    return Optional.ofNullable(definition.publish())
        .map(publish -> {
          Matcher parts = VALID.matcher(publish.nameFor(owner));
          if (!parts.matches()
              || parts
                  .group(2)
                  .toLowerCase(Locale.ROOT)
                  .matches("zipper_(copies|(new|old)_\\p{XDigit}{16})")) {
            throw Code.BAD_DEFINITION.because(
                Problem.quote(publish.nameFor(owner))
                    + " cannot name a copy. Set 'publish.table' to up to 55 ASCII letters, digits"
                    + " and underscores, optionally after a schema and a dot.");
          }
          return new CopyName(owner, publish.connection(), parts.group(1), parts.group(2));
        });
  }

  public static Optional<CopyName> of(Table table) {
    return of(table.name(), table.definition());
  }

  /** Whether another table's copy, or the view beside it, has one of its names. */
  public boolean isTakenBy(CopyName other) {
    return !owner.equals(other.owner)
        && connection.equals(other.connection)
        && Objects.equals(schema, other.schema)
        && !Collections.disjoint(List.of(table, view()), List.of(other.table, other.view()));
  }

  String view() {
    return table + "_current";
  }

  /** A short text that differs from copy to copy of one schema. */
  String tag() {
    return DigestUtils.sha256Hex(table).substring(0, 16);
  }

  /** The name as a definition has it. */
  public String qualified() {
    return schema == null ? table : schema + "." + table;
  }

  @Override
  public String toString() {
    return "'%s' in '%s'".formatted(qualified(), connection);
  }
}
