package io.zipper.source.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.zipper.local.LocalSession;
import io.zipper.problem.Code;
import io.zipper.problem.Limits;
import io.zipper.problem.Problem;
import io.zipper.progress.Progress;
import io.zipper.source.TextRows;
import io.zipper.source.TypeGuess;
import io.zipper.stage.RawRows;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * A JSON array of objects, or one object after another. Numbers keep their digits, which a reader
 * that goes through doubles would lose. A nested value is kept as its JSON text.
 */
public final class JsonFile {
  /** Reads callers' JSON within the stated limits, and keeps its numbers exact. */
  public static final JsonMapper MAPPER =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxStringLength(Limits.CELL_BYTES).build())
                  .build())
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private JsonFile() {}

  static RawRows read(Upload upload, LocalSession local, Set<String> nullText, Progress progress)
      throws IOException {
    try (JsonParser json = MAPPER.createParser(upload.text());
        TextRows rows = new TextRows(local::newFile, List.of())) {
      boolean inArray = json.nextToken() == JsonToken.START_ARRAY;
      for (JsonToken token = inArray ? json.nextToken() : json.currentToken();
          token != null && token != JsonToken.END_ARRAY;
          token = json.nextToken()) {
        readRow(json, rows, nullText);
        progress.rowsRead(rows.rows());
      }
      if (json.nextToken() != null) {
        throw refusal(json, "more follows the array");
      }
      return rows.finish().apply(local);
    } catch (NumberFormatException | ArithmeticException e) {
      throw Code.BAD_VALUE.because(
          "A number of the JSON has an exponent that no type can hold. Correct it, or send it as"
              + " text.");
    } catch (StreamConstraintsException e) {
      throw Limits.tooLong("A value of the JSON");
    } catch (StreamReadException e) {
      throw Code.BAD_FILE.because(
          "The file is not valid JSON at line %d, column %d: %s. Mend it, or check that it was sent whole."
              .formatted(
                  e.getLocation().getLineNr(),
                  e.getLocation().getColumnNr(),
                  e.getOriginalMessage().replaceFirst(": enable `.*| \\(not recognized.*", "")));
    }
  }

  private static void readRow(JsonParser json, TextRows rows, Set<String> nullText)
      throws IOException {
    if (json.currentToken() != JsonToken.START_OBJECT) {
      throw refusal(json, "a row is not an object");
    }
    for (String name = json.nextName(); name != null; name = json.nextName()) {
      JsonToken kind = json.nextToken();
      String text =
          switch (kind) {
            case VALUE_NULL -> null;
            // Here, so that such a text does not make its whole column text.
            case VALUE_STRING -> nullText.contains(json.getString()) ? null : json.getString();
            case VALUE_NUMBER_FLOAT -> TypeGuess.plain(json.getString());
            case START_OBJECT, START_ARRAY -> json.readValueAsTree().toString();
            default -> json.getString();
          };
      if (kind == JsonToken.VALUE_STRING && text != null && !isWellFormed(text)) {
        throw refusal(json, "a text has half of a surrogate pair, which is no character");
      }
      rows.set(name, text).see(kind, text);
    }
    rows.endRow();
  }

  private static boolean isWellFormed(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        return UTF_8.newEncoder().canEncode(text);
      }
    }
    return true;
  }

  private static Problem refusal(JsonParser json, String fault) {
    return Code.BAD_FILE.because(
        "At line %d of the JSON, %s. Send an array of objects, or one object on each line."
            .formatted(json.currentLocation().getLineNr(), fault));
  }
}
