package io.zipper.table;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Period;
import org.jspecify.annotations.Nullable;

/** When Zipper loads by itself. */
@Schema(description = "Each firing pulls the last date that is over.")
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Schedule(
    @Schema(example = "0 1 * * *", description = "In the table's zone.") String cron,
    @Schema(
            type = "string",
            example = "P7D",
            description = "How often a pull is a full one, where it could be incremental.")
        @Nullable Period fullEvery) {}
