package io.zipper.query;

import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import io.zipper.local.LocalEngine;
import io.zipper.local.Scratch;
import io.zipper.problem.Code;
import io.zipper.source.file.Upload;
import io.zipper.table.TableName;
import io.zipper.warehouse.Reading;
import io.zipper.web.FileOptions;
import io.zipper.web.TakesFile;
import io.zipper.web.Uploads;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The calls that ask about a table's history. */
@RestController
@RequestMapping("/tables/{table}")
@Tag(
    name = "Queries",
    description = "Each answers a page of rows, or with `format` the whole result as a file.")
@ApiResponse(
    responseCode = "200",
    description = "A page, or the file.",
    content =
        @Content(mediaType = "application/json", schema = @Schema(implementation = Page.class)))
class QueryController {
  private final Queries queries;
  private final Uploads uploads;
  private final LocalEngine localEngine;
  private final HttpServletRequest request;
  private final HttpServletResponse response;

  /** Spring's request and response stand for those of the calling thread. */
  QueryController(
      Queries queries,
      Uploads uploads,
      LocalEngine localEngine,
      HttpServletRequest request,
      HttpServletResponse response) {
    this.queries = queries;
    this.uploads = uploads;
    this.localEngine = localEngine;
    this.request = request;
    this.response = response;
  }

  @GetMapping("/snapshot")
  @Operation(
      summary = "The table as it was on a date",
      description = "With no date, the open versions.")
  ResponseEntity<Void> snapshot(
      @PathVariable TableName table,
      @Parameter(example = "2024-03-01") @RequestParam(required = false) @Nullable String date,
      @ParameterObject QueryFilter filter,
      @ParameterObject OutputOptions output)
      throws IOException {
    return answer(table, output, reading -> new VersionQueries(reading, filter).snapshot(date));
  }

  @GetMapping("/history/{id}")
  @Operation(summary = "One key's versions, oldest first")
  ResponseEntity<Void> history(
      @PathVariable TableName table,
      @Parameter(example = "1") @PathVariable String id,
      @ParameterObject QueryFilter filter,
      @ParameterObject OutputOptions output)
      throws IOException {
    return historyByKey(table, new String[] {id}, filter, output);
  }

  @GetMapping("/history")
  @Operation(summary = "One key's versions, for a composite key or any text")
  ResponseEntity<Void> historyByKey(
      @PathVariable TableName table,
      @Parameter(description = "One value for each key column, in order.") @RequestParam
          String[] key,
      @ParameterObject QueryFilter filter,
      @ParameterObject OutputOptions output)
      throws IOException {
    return answer(
        table, output, reading -> new VersionQueries(reading, filter).history(List.of(key)));
  }

  @GetMapping("/versions")
  @Operation(
      summary = "The zipper table",
      description = "With `from` or `to`, the versions that held at any time in that range.")
  ResponseEntity<Void> versions(
      @PathVariable TableName table,
      @RequestParam(required = false) @Nullable String from,
      @RequestParam(required = false) @Nullable String to,
      @ParameterObject QueryFilter filter,
      @ParameterObject OutputOptions output)
      throws IOException {
    return answer(table, output, reading -> new VersionQueries(reading, filter).touching(from, to));
  }

  @GetMapping("/diff")
  @Operation(
      summary = "What differs between two dates",
      description = "For each key: `change`, `before`, `after` and the changed `columns`.")
  ResponseEntity<Void> diff(
      @PathVariable TableName table,
      @Parameter(example = "2024-03-01") @RequestParam String from,
      @Parameter(example = "2024-03-02") @RequestParam String to,
      @ParameterObject QueryFilter filter,
      @ParameterObject OutputOptions output)
      throws IOException {
    return answer(table, output, reading -> new VersionQueries(reading, filter).diff(from, to));
  }

  @GetMapping("/journal")
  @Operation(
      summary = "Every incremental row and change event, as received",
      description = "A key can have several on one date.")
  ResponseEntity<Void> journal(
      @PathVariable TableName table,
      @RequestParam(required = false) @Nullable String from,
      @RequestParam(required = false) @Nullable String to,
      @Parameter(description = "Only this key: one value for each key column.")
          @RequestParam(required = false)
          String @Nullable [] key,
      @ParameterObject QueryFilter filter,
      @ParameterObject OutputOptions output)
      throws IOException {
    return answer(
        table,
        output,
        reading ->
            new VersionQueries(reading, filter)
                .journal(from, to, key == null ? List.of() : List.of(key)));
  }

  @PostMapping("/lookup")
  @Operation(
      summary = "Join facts to the versions that held on their dates",
      description = "Each row comes back in order, with the version's columns or NULLs.")
  @TakesFile("The facts. They need columns that hold the table's key, and a date column.")
  ResponseEntity<Void> lookup(
      @PathVariable TableName table,
      @RequestParam String dateColumn,
      @Parameter(
              description =
                  "The file's columns that hold the key, with commas between them. By default,"
                      + " those with the key's own names.")
          @RequestParam(required = false)
          String @Nullable [] on,
      @ParameterObject FileOptions file,
      @ParameterObject QueryFilter filter,
      @ParameterObject OutputOptions output)
      throws IOException {
    try (Scratch scratch = localEngine.newScratch()) {
      Upload facts =
          uploads
              .receive(request, file, scratch)
              .orElseThrow(() ->
                  Code.BAD_REQUEST.because("A lookup needs a file of facts. Send it as the body."));
      return answer(
          table,
          output,
          reading ->
              new Lookup(reading)
                  .of(
                      facts,
                      dateColumn,
                      on == null
                          ? List.of()
                          : Stream.of(on)
                              .flatMap(names -> Stream.of(names.split(",", -1)))
                              .toList(),
                      filter,
                      localEngine));
    }
  }

  @GetMapping("/stats/timeline")
  @Operation(summary = "Live, inserted, updated and deleted keys for each date")
  ResponseEntity<Void> timeline(
      @PathVariable TableName table,
      @RequestParam(required = false) @Nullable String from,
      @RequestParam(required = false) @Nullable String to,
      @Parameter(description = "Count apart for each value of this column.")
          @RequestParam(required = false)
          @Nullable String by,
      @RequestParam(required = false) String @Nullable [] filter,
      @ParameterObject OutputOptions output)
      throws IOException {
    return answer(
        table,
        output,
        reading -> new Statistics(reading, new QueryFilter(null, filter)).timeline(from, to, by));
  }

  @GetMapping("/stats/values")
  @Operation(
      summary = "When each value of a column was first and last seen",
      description = "Also how many keys had it, and how often it was entered.")
  ResponseEntity<Void> values(
      @PathVariable TableName table,
      @Parameter(example = "city") @RequestParam String column,
      @RequestParam(required = false) String @Nullable [] filter,
      @ParameterObject OutputOptions output)
      throws IOException {
    return answer(
        table,
        output,
        reading -> new Statistics(reading, new QueryFilter(null, filter)).values(column));
  }

  @GetMapping("/stats/keys")
  @Operation(summary = "Keys by their number of changes, the most first")
  ResponseEntity<Void> keys(
      @PathVariable TableName table,
      @RequestParam(required = false) String @Nullable [] filter,
      @ParameterObject OutputOptions output)
      throws IOException {
    return answer(
        table, output, reading -> new Statistics(reading, new QueryFilter(null, filter)).keys());
  }

  private ResponseEntity<Void> answer(
      TableName table, OutputOptions output, Function<Reading, Query> question) throws IOException {
    queries.answer(table, question, output, request, response);
    return ResponseEntity.ok().build();
  }
}
