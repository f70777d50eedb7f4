package io.zipper.problem;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A refusal or failure whose message is fit to show to the caller. */
public final class Problem extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(Problem.class);
  private static final int LONGEST_QUOTE = 80;

  private final Code code;

  Problem(Code code, String detail, @Nullable Throwable cause) {
    super(detail, cause);
    this.code = code;
  }

  /** The problem to report for any failure. One that nobody foresaw is logged, and not shown. */
  public static Problem from(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (String.valueOf(cause.getMessage()).contains("No space left on device")) {
        return Code.DISK_FULL.because(
            "The disk is full, and nothing was changed. Free space under zipper.data-dir, then"
                + " retry.",
            failure);
      }
    }
    if (failure instanceof Problem problem) {
      return problem;
    }
    if (failure instanceof Explained explained) {
      LOG.warn("{}", failure.getMessage());
      return explained.problem();
    }
    LOG.error("Unexpected failure", failure);
    return Code.INTERNAL.because("Zipper failed unexpectedly. Its log has the cause.", failure);
  }

  /** A user's value as messages show it: quoted, and cut if it is long. */
  public static String quote(@Nullable Object value) {
    if (value == null) {
      return "NULL";
    }
    String text = value.toString();
    return "'"
        + (text.length() > LONGEST_QUOTE ? text.substring(0, LONGEST_QUOTE) + "…" : text)
        + "'";
  }

  public Code code() {
    return code;
  }

  public String detail() {
    return String.valueOf(getMessage());
  }

  /** A failure that code may catch and interpret, and that can explain itself if none does. */
  public interface Explained {
    Problem problem();
  }
}
