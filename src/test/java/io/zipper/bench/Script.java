package io.zipper.bench;

/** The scripts of other tools, which the benchmark runs as their users would write them. */
final class Script {

  private Script() {}

  /** The text with each {@code {name}} replaced by the argument that follows that name. */
  static String of(String text, Object... namesAndValues) {
    String script = text;
    for (int i = 0; i < namesAndValues.length; i += 2) {
      script = script.replace("{" + namesAndValues[i] + "}", namesAndValues[i + 1].toString());
    }
    return script;
  }
}
