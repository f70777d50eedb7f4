package io.zipper.source.event;

import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** The query parameters that say what a post's messages leave unsaid. */
public record EventOptions(
    @Parameter(
            description = "The zone in which Canal runs. A TIMESTAMP needs it.",
            schema = @Schema(type = "string"))
        @Nullable ZoneId zone,
    @Parameter(description = "Debezium's converter has `replace.null.with.default=false`.")
        @Nullable Boolean exactNulls,
    @Parameter(description = "Debezium has `enable.time.adjuster=false`.")
        @Nullable Boolean exactYears,
    @Parameter(
            description =
                "Whether Debezium's 1970-01-01 in a NOT NULL column is MySQL's zero date.")
        @Nullable Boolean zeroDates) {}
