package io.zipper.table;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** What a change in a column does to its key's versions. */
public enum Policy {
  KEY(Definition::key),
  /** Type 2: it starts a version. Every column that no other policy lists has this one. */
  TRACKED(definition -> List.of()),
  /** Type 1: every version shows the latest value. */
  OVERWRITE(Definition::overwrite),
  /** Type 0: every version shows the first value that was not NULL. */
  ORIGINAL(Definition::original),
  /** Each version shows the last value that the column had while that version held. */
  UNTRACKED(Definition::untracked);

  @SuppressWarnings("ImmutableEnumChecker") // A method reference has no state.
  private final Function<Definition, List<String>> columns;

  Policy(Function<Definition, List<String>> columns) {
    this.columns = columns;
  }

  public static Policy of(Definition definition, String column) {
    for (Policy policy : values()) {
      List<String> listed = policy.columnsIn(definition);
      if (!listed.isEmpty() && definition.lists(listed, column)) {
        return policy;
      }
    }
    return TRACKED;
  }

  /** Whether every version shows what the key's latest state holds, and not its own. */
  public boolean showsLatest() {
    return switch (this) {
      case OVERWRITE, ORIGINAL -> true;
      case KEY, TRACKED, UNTRACKED -> false;
    };
  }

  /** The columns that a definition lists under this policy. */
  public List<String> columnsIn(Definition definition) {
    return columns.apply(definition);
  }

  /** Its field in a definition. */
  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
