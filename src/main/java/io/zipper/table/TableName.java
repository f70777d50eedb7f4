package io.zipper.table;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import java.util.Locale;
import java.util.regex.Pattern;

/** A table's name, in the one form that every warehouse takes as an identifier. */
public record TableName(@JsonValue String value) implements Comparable<TableName> {
  private static final Pattern VALID = Pattern.compile("[a-z][a-z0-9_]{0,79}");

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public TableName {
    value = value.toLowerCase(Locale.ROOT);
    if (!VALID.matcher(value).matches()) {
      throw Code.BAD_REQUEST.because(
          Problem.quote(value)
              + " cannot name a table. Use up to 80 ASCII letters, digits and underscores, starting"
              + " with a letter.");
    }
  }

  /** The refusal of a call about this table when it does not exist. */
  public Problem missing() {
    return Code.NO_SUCH_TABLE.because(
        "There is no table '%s'. Define it with PUT /tables/%s.".formatted(value, value));
  }

  @Override
  public int compareTo(TableName other) {
    return value.compareTo(other.value);
  }

  @Override
  public String toString() {
    return value;
  }
}
