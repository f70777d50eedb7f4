package io.zipper.run;

import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.enums.ParameterIn;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Describes, for Swagger UI, a call that answers through {@link Answers}. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
@Parameter(
    in = ParameterIn.HEADER,
    name = "Prefer",
    description = "Answer 202 at once, and run in the background.",
    schema = @Schema(type = "string", allowableValues = "respond-async"))
@ApiResponse(
    responseCode = "200",
    description = "The run, after its commit.",
    content =
        @Content(mediaType = "application/json", schema = @Schema(implementation = Run.class)))
@ApiResponse(
    responseCode = "202",
    description = "The queued run. `Location` is where to follow it.",
    content = @Content)
public @interface StartsRun {}
