package io.zipper.console;

import static java.util.Objects.requireNonNullElse;

import io.zipper.problem.Problem;
import io.zipper.query.Page;
import io.zipper.query.Queries;
import io.zipper.query.Query;
import io.zipper.query.QueryFilter;
import io.zipper.query.VersionQueries;
import io.zipper.table.BusinessDate;
import io.zipper.table.Table;
import io.zipper.table.TableName;
import io.zipper.table.Timeline;
import io.zipper.warehouse.Reading;
import io.zipper.warehouse.Warehouse;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.ModelAndView;
import tools.jackson.databind.JsonNode;

/** The pages that show rows: a snapshot, a diff, and one key's history. */
@Controller
@RequestMapping("/console/{name}")
class BrowseController {
  private static final int ROWS_SHOWN = 100;

  private final Warehouse warehouse;
  private final Queries queries;

  BrowseController(Warehouse warehouse, Queries queries) {
    this.warehouse = warehouse;
    this.queries = queries;
  }

  @GetMapping("/snapshot")
  ModelAndView snapshot(
      @PathVariable TableName name,
      @RequestParam(defaultValue = "") String date,
      @RequestParam(required = false) String @Nullable [] filter,
      @RequestParam(defaultValue = "") String column,
      @RequestParam(defaultValue = "") String value,
      @RequestParam(required = false) @Nullable String after,
      HttpServletRequest request)
      throws IOException {
    Table table = warehouse.get(name);
    Set<String> filters = new LinkedHashSet<>(List.of(requireNonNullElse(filter, new String[0])));
    if (!column.isEmpty()) {
      filters.add(column + ":" + value);
    }
    QueryFilter shown = new QueryFilter(null, filters.toArray(String[]::new));
    Link here = new Link("/console/" + name + "/snapshot").with("date", date);
    ModelAndView page =
        Pages.about(table, "snapshot")
            .addObject("date", date)
            .addObject(
                "filters",
                filters.stream()
                    .collect(
                        Collectors.toMap(
                            one -> one,
                            one -> here.with("filter", without(filters, one)),
                            (a, b) -> a,
                            LinkedHashMap::new)))
            .addObject(
                "download",
                new Link("/tables/" + name + "/snapshot")
                    .with("date", date)
                    .with("filter", filters));
    return withRows(
        page,
        name,
        reading -> new VersionQueries(reading, shown).snapshot(date.isEmpty() ? null : date),
        after,
        here.with("filter", filters),
        rows -> rows.stream().map(row -> DisplayRow.ofVersion(table, row, null)).toList(),
        request);
  }

  private static List<String> without(Set<String> filters, String one) {
    return filters.stream().filter(other -> !other.equals(one)).toList();
  }

  @GetMapping("/diff")
  ModelAndView diff(
      @PathVariable TableName name,
      @RequestParam(defaultValue = "") String from,
      @RequestParam(defaultValue = "") String to,
      @RequestParam(required = false) @Nullable String after,
      HttpServletRequest request)
      throws IOException {
    Table table = warehouse.get(name);
    Timeline timeline = table.timeline();
    Optional<BusinessDate> newest = table.batches().horizon();
    String last = to.isEmpty() ? newest.map(table::show).orElse("") : to;
    if (last.isEmpty()) {
      return Pages.about(table, "diff").addObject("lines", List.of());
    }
    String first = from.isEmpty() ? table.show(timeline.previous(timeline.parse(last))) : from;
    ModelAndView page =
        Pages.about(table, "diff")
            .addObject("from", first)
            .addObject("to", last)
            .addObject(
                "download",
                new Link("/tables/" + name + "/diff").with("from", first).with("to", last));
    return withRows(
        page,
        name,
        reading -> new VersionQueries(reading, QueryFilter.NONE).diff(first, last),
        after,
        new Link("/console/" + name + "/diff").with("from", first).with("to", last),
        rows -> rows.stream().map(row -> DisplayRow.ofChange(table, row)).toList(),
        request);
  }

  @GetMapping("/history")
  ModelAndView history(
      @PathVariable TableName name,
      @RequestParam(required = false) String @Nullable [] key,
      @RequestParam(required = false) @Nullable String after,
      HttpServletRequest request)
      throws IOException {
    Table table = warehouse.get(name);
    List<String> values = key == null ? List.of() : List.of(key);
    ModelAndView page = Pages.about(table, "history").addObject("key", values);
    return values.isEmpty()
        ? page
        : withRows(
            page,
            name,
            reading -> new VersionQueries(reading, QueryFilter.NONE).history(values),
            after,
            new Link("/console/" + name + "/history").with("key", values),
            rows -> Span.of(table, rows),
            request);
  }

  /** A refusal is shown in the page, beside the form that can mend it. */
  private ModelAndView withRows(
      ModelAndView page,
      TableName table,
      Function<Reading, Query> question,
      @Nullable String after,
      Link here,
      Function<List<JsonNode>, List<?>> lines,
      HttpServletRequest request)
      throws IOException {
    try {
      Page rows = queries.page(table, question, ROWS_SHOWN, after, request);
      return page.addObject("lines", lines.apply(Pages.rows(rows)))
          .addObject("warnings", rows.warnings())
          .addObject("first", after == null ? null : here)
          .addObject("next", rows.next() == null ? null : here.with("after", rows.next()));
    } catch (Problem problem) {
      return Pages.refusing(page, problem);
    }
  }
}
