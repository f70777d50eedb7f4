package io.zipper.table;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import io.swagger.v3.oas.annotations.media.Schema;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** The largest shares of its keys that one load may change. */
@Schema(description = "A load that would update or delete a larger share of the keys is refused.")
@JsonInclude(JsonInclude.Include.NON_NULL)
public record ChangeLimits(
    @Schema(type = "string", example = "30%") @Nullable Share maxUpdated,
    @Schema(type = "string", example = "5%") @Nullable Share maxDeleted) {

  /** A part of a whole. */
  public record Share(BigDecimal percent) {
    private static final BigDecimal ALL = BigDecimal.valueOf(100);

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    static Share parse(String text) {
      if (!text.matches("(100|\\d\\d?(\\.\\d{1,6})?) ?%")) {
        throw Code.BAD_DEFINITION.because(
            Problem.quote(text) + " is no share for 'guards'. Write a percentage, such as 5%.");
      }
      return new Share(new BigDecimal(text.replace("%", "").strip()));
    }

    public boolean isExceededBy(long part, long whole) {
      return BigDecimal.valueOf(part)
              .multiply(ALL)
              .compareTo(percent.multiply(BigDecimal.valueOf(whole)))
          > 0;
    }

    @JsonValue
    @Override
    public String toString() {
      return percent.toPlainString() + "%";
    }
  }
}
