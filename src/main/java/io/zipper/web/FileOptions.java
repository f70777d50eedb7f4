package io.zipper.web;

import io.swagger.v3.oas.annotations.Parameter;
import org.jspecify.annotations.Nullable;

/** The query parameters of every call that takes a file. */
public record FileOptions(
    @Parameter(
            description =
                "The file's encoding, such as GBK or Big5. By default, the content type's, or"
                    + " UTF-8.")
        @Nullable String charset,
    @Parameter(
            description =
                "`false` reads a Hive or DataX text file by the declared columns' order, with `\\N`"
                    + " as NULL.")
        @Nullable Boolean header) {}
