package io.zipper.query;

import static java.util.Objects.requireNonNullElse;

import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Schema;
import io.zipper.problem.Code;
import io.zipper.problem.Limits;
import io.zipper.problem.Problem;
import io.zipper.source.file.FileFormat;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The query parameters that choose between a page and a file. */
public record OutputOptions(
    @Parameter(description = "Rows in a page: 1,000 by default, at most 10,000.")
        @Nullable Integer limit,
    @Parameter(description = "The `next` of the page before.") @Nullable String after,
    @Parameter(
            description = "Stream the whole result as a file.",
            schema =
                @Schema(
                    type = "string",
                    allowableValues = {"ndjson", "csv", "parquet", "xlsx"}))
        @Nullable String format,
    @Parameter(
            description = "In CSV, leave text that a spreadsheet would run as a formula as it is.")
        @Nullable Boolean verbatim) {

  private static final int DEFAULT_LIMIT = 1_000;

  int pageSize() {
    return Limits.checkPageSize(requireNonNullElse(limit, DEFAULT_LIMIT));
  }

  /** The format of the file, or nothing for a page. */
  Optional<FileFormat> file() {
    if (format == null || format.equals("json")) {
      return Optional.empty();
    }
    if (!Set.of("ndjson", "csv", "parquet", "xlsx").contains(format)) {
      throw Code.BAD_REQUEST.because(
          Problem.quote(format) + " is no format. Use ndjson, csv, parquet or xlsx.");
    }
    return FileFormat.named("." + format);
  }
}
