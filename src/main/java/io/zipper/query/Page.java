package io.zipper.query;

import static io.zipper.sql.Sql.commas;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.swagger.v3.oas.annotations.media.Schema;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.sql.Dialect;
import io.zipper.sql.Field;
import io.zipper.table.StoredJson;
import io.zipper.warehouse.Reading;
import java.io.IOException;
import java.io.OutputStream;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Some rows of an answer, each as JSON, and the cursor of those that follow. */
@Schema(description = "Rows in a stable order. Pass `next` as `after` until it is null.")
public record Page(
    @Schema(implementation = Object[].class) List<String> rows,
    @Nullable String next,
    @Schema(description = "Only if there are any.") List<String> warnings) {
  // Keeps a page of very long rows from filling the heap. It just ends early.
  private static final int MOST_CHARS = 16 << 20;

  /**
   * Reads the page after a cursor. A late page costs what the first does, since it starts at a key.
   */
  static Page of(Reading reading, Query query, int size, @Nullable String after) {
    Dialect bench = reading.bench().dialect();
    String rows =
        query.rows(
            reading,
            after == null ? "TRUE" : following(reading, query, after),
            " LIMIT " + (size + 1));
    Page page =
        reading
            .bench()
            .read(
                "SELECT "
                    + query.json()
                    + ", "
                    + commas(query.order(), field -> bench.text(field.name(), field.type()))
                    + " FROM "
                    + rows,
                result -> read(result, size, query));
    if (page.rows.isEmpty() && after == null && query.whenEmpty() != null) {
      throw query.whenEmpty();
    }
    return page;
  }

  private static Page read(ResultSet result, int size, Query query) throws SQLException {
    int orderFields = query.order().size();
    List<String> rows = new ArrayList<>();
    String[] last = new String[orderFields];
    long chars = 0;
    while (result.next()) {
      if (rows.size() == size || chars > MOST_CHARS) {
        return new Page(
            rows,
            Base64.getUrlEncoder()
                .withoutPadding()
                .encodeToString(StoredJson.MAPPER.writeValueAsBytes(last)),
            query.warnings());
      }
      String row = result.getString(1);
      rows.add(row);
      chars += row.length();
      for (int i = 0; i < orderFields; i++) {
        last[i] = result.getString(i + 2);
      }
    }
    return new Page(rows, null, query.warnings());
  }

  private static String following(Reading reading, Query query, String cursor) {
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
          Literals.of(reading, query.session().dialect(), values.get(i), field.type())
              .orElseThrow(() -> refusal);
      // The plain bound on the first field is what lets the engine skip all that came before.
      later =
          later.isEmpty()
              ? field + " > " + value
              : field + " >= " + value + " AND (" + field + " > " + value + " OR (" + later + "))";
    }
    return later;
  }

  void writeTo(OutputStream out) throws IOException {
    out.write(
        ("{\"rows\":["
                + String.join(",", rows)
                + "],\"next\":"
                + StoredJson.MAPPER.writeValueAsString(next)
                + (warnings.isEmpty()
                    ? ""
                    : ",\"warnings\":" + StoredJson.MAPPER.writeValueAsString(warnings))
                + "}")
            .getBytes(UTF_8));
  }
}
