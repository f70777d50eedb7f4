package io.zipper.problem;

import static java.util.Objects.requireNonNullElse;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A refusal or failure whose message is fit to show to the caller. */
public final class Problem extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(Problem.class);
  private static final int LONGEST_QUOTE = 80;
  private static final String DISK_FULL = "No space left on device";

  private static final int LONGEST_LOGGED = 400;

  private final Code code;
  private final String detail;

  Problem(Code code, String detail, @Nullable Throwable cause) {
    super(unquoted(detail), cause);
    this.detail = detail;
    this.code = code;
  }

  /** The problem to report for any failure. One that nobody foresaw is logged, and not shown. */
  public static Problem from(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (String.valueOf(cause.getMessage()).contains(DISK_FULL)
          || String.valueOf(cause.getMessage()).contains("SQLITE_FULL")) {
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
    LOG.error("Unexpected failure", loggable(failure));
    return Code.INTERNAL.because("Zipper failed unexpectedly. Its log has the cause.", failure);
  }

  /** Waits for work on another thread, and throws what that failed with. */
  public static <T> T await(CompletableFuture<T> work) {
    try {
      return work.join();
    } catch (CompletionException e) {
      throw from(requireNonNullElse(e.getCause(), e));
    }
  }

  /** The refusal of work whose wait was interrupted. The thread stays interrupted. */
  public static Problem stopping(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return Code.INTERRUPTED.because("The service is stopping. Retry when it is back.", cause);
  }

  /** A message's first line without what it quotes, which may be a key that is later erased. */
  public static String unquoted(String message) {
    String line = message.lines().findFirst().orElse("");
    String bare =
        line.substring(0, Math.min(line.length(), LONGEST_LOGGED))
            .replaceFirst("(?<!\\w)['\"].*", "…");
    // The engines name a full disk only after the file that they quote.
    return message.contains(DISK_FULL) && !bare.contains(DISK_FULL) ? bare + " " + DISK_FULL : bare;
  }

  /** The failure with its stack and its causes, and with their messages {@link #unquoted}. */
  public static Throwable loggable(Throwable failure) {
    Throwable copy =
        new Throwable(
            failure.getClass().getName() + ": " + unquoted(String.valueOf(failure.getMessage())),
            failure.getCause() == null ? null : loggable(failure.getCause()));
    copy.setStackTrace(failure.getStackTrace());
    return copy;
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
    return detail;
  }

  /** A failure that code may catch and interpret, and that can explain itself if none does. */
  public interface Explained {
    Problem problem();
  }
}
