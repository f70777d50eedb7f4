package io.zipper.source.event;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import java.util.Arrays;

/** The formats of change events. */
public enum EventFormat {
  CANAL,
  DEBEZIUM;

  public static EventFormat parse(String name) {
    return Arrays.stream(values())
        .filter(format -> format.name().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(() ->
            Code.BAD_REQUEST.because(
                Problem.quote(name)
                    + " is no format of events. Send format=canal or format=debezium."));
  }
}
