package io.zipper.query;

import static io.zipper.sql.Sql.FALSE;
import static io.zipper.sql.Sql.string;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.sql.Dialect;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.table.ColumnType;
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
  static Expr following(Reading reading, Query query, String cursor) {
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
    Expr later = FALSE;
    for (int i = values.size() - 1; i >= 0; i--) {
      Field field = query.order().get(i);
      Expr value =
          spelledOut(query, field, values.get(i))
              .flatMap(text -> Literals.of(reading, text, field.type()))
              .orElseThrow(() -> refusal);
      // The plain bound on the first field is what lets the engine skip all that came before.
      later = field.ge(value).and(field.gt(value).or(later));
    }
    return later;
  }

  private static Optional<String> spelledOut(Query query, Field field, String part) {
    if (part.length() != DIGEST_LENGTH) {
      return Optional.of(part);
    }
    Expr hasDigest = field.text().map(ColumnType.STRING, Dialect::sha256).eq(string(part.strip()));
    return query.relation().where(hasDigest).limit(1).fetch(List.of(field)).stream()
        .findFirst()
        .flatMap(row -> row.text(field));
  }
}
