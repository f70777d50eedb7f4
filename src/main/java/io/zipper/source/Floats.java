package io.zipper.source;

import java.math.BigDecimal;
import tools.jackson.core.io.NumberOutput;

/**
 * Binary fractions as the shortest decimals that identify them, which Java 17's own text not always
 * is.
 */
public final class Floats {
  private Floats() {}

  /** A FLOAT, from any text that is near enough to it. */
  public static String ofFloat(String number) {
    return NumberOutput.toString(Float.parseFloat(number), true);
  }

  public static BigDecimal ofDouble(double number) {
    return new BigDecimal(NumberOutput.toString(number, true)).stripTrailingZeros();
  }
}
