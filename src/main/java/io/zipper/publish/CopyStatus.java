package io.zipper.publish;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.swagger.v3.oas.annotations.media.Schema;
import io.zipper.run.Run;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** How a table's copy stands, as far as this service knows. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@Schema(description = "How the table's copy stands.")
public record CopyStatus(
    @Schema(description = "It has every commit.") boolean current,
    String connection,
    String table,
    @Schema(description = "For how long it has not been current.") long lagSeconds,
    @Schema(description = "When it was last found or made current.") @Nullable Instant checkedAt,
    @Schema(description = "Why the last attempt failed.") Run.@Nullable Failure error) {}
