package io.zipper.follow;

import com.fasterxml.jackson.annotation.JsonValue;
import io.swagger.v3.oas.annotations.media.Schema;
import io.zipper.run.Run;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** How a table's following goes. */
@Schema(description = "How far the table has followed its source's log.")
public record FollowStatus(
    State state,
    @Schema(description = "How far the history is behind the source.") long lagSeconds,
    @Schema(description = "In the source's own spelling.") @Nullable String position,
    Run.@Nullable Failure error) {

  /** A table that is retrying mends by itself. One that has stopped needs its cause mended. */
  public enum State {
    STARTING,
    STREAMING,
    RETRYING,
    STOPPED;

    @JsonValue
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
