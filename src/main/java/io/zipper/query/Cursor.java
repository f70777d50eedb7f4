package io.zipper.query;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.sql.Dialect;
import io.zipper.sql.Field;
import io.zipper.table.StoredJson;
import io.zipper.warehouse.Reading;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.apache.commons.codec.digest.DigestUtils;

/** Where a page ends: the last row's place in the order, in few enough characters for a URL. */
final class Cursor {
  private static final int LONGEST_PART = 200;
  // No text that is spelled out is this long, so a digest needs no other mark.
  private static final int DIGEST_LENGTH = LONGEST_PART + 1;

  private Cursor() {}

  static String of(List<String> parts) {
    List<String> brief =
        parts.stream()
            .map(part -> part.length() > LONGEST_PART ? padded(DigestUtils.sha256Hex(part)) : part)
            .toList();
    return Base64.getUrlEncoder()
        .withoutPadding()
        .encodeToString(StoredJson.MAPPER.writeValueAsBytes(brief));
  }

  private static String padded(String digest) {
    return digest + " ".repeat(DIGEST_LENGTH - digest.length());
  }

  /** The condition that a row comes after the cursor. */
  static String following(Reading reading, Query query, String cursor) {
    Problem refusal =
        Code.BAD_REQUEST.because(
            "'after' is not a cursor of this query. Pass the 'next' of the page before,"
                + " unchanged.");
    List<String> values;
    try {
      values =
          List.of(
              StoredJson.MAPPER.readValue(Base64.getUrlDecoder().decode(cursor), String[].class));
    } catch (RuntimeException e) {
      throw refusal;
    }
    if (values.size() != query.order().size()) {
      throw refusal;
    }
    String later = "";
    for (int i = values.size() - 1; i >= 0; i--) {
      Field field = query.order().get(i);
      String value =
          spelledOut(query, field, values.get(i))
              .flatMap(text -> Literals.of(reading, query.session().dialect(), text, field.type()))
              .orElseThrow(() -> refusal);
      // The plain bound on the first field is what lets the engine skip all that came before.
      later =
          later.isEmpty()
              ? field + " > " + value
              : field + " >= " + value + " AND (" + field + " > " + value + " OR (" + later + "))";
    }
    return later;
  }

  private static Optional<String> spelledOut(Query query, Field field, String part) {
    if (part.length() != DIGEST_LENGTH) {
      return Optional.of(part);
    }
    Dialect sql = query.session().dialect();
    String text = sql.text(field.name(), field.type());
    return query
        .session()
        .list(
            "SELECT %s FROM %s q WHERE %s = %s LIMIT 1"
                .formatted(text, query.relation(), sql.sha256(text), sql.string(part.strip())),
            row -> row.getString(1))
        .stream()
        .findFirst();
  }
}
