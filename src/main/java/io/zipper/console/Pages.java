package io.zipper.console;

import io.zipper.catalog.TableInfo;
import io.zipper.problem.Problem;
import io.zipper.query.Page;
import io.zipper.source.file.JsonFile;
import io.zipper.table.Table;
import io.zipper.web.Problems;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpStatusCode;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.servlet.ModelAndView;
import tools.jackson.databind.JsonNode;

/** What the pages share, and how they show a failure. */
@ControllerAdvice(basePackageClasses = Pages.class)
@Order(Ordered.HIGHEST_PRECEDENCE)
class Pages {

  static ModelAndView about(Table table, String template) {
    return new ModelAndView(template)
        .addObject("info", TableInfo.of(table))
        .addObject("daily", table.timeline().isDaily());
  }

  static List<JsonNode> rows(Page page) {
    return page.rows().stream().map(JsonFile.MAPPER::readTree).toList();
  }

  static ModelAndView refusing(ModelAndView page, Problem problem) {
    page.setStatus(HttpStatusCode.valueOf(problem.code().status()));
    return page.addObject("problem", problem);
  }

  @ExceptionHandler
  ModelAndView show(Exception failure, HttpServletRequest request) {
    return refusing(new ModelAndView("problem"), Problems.explain(failure, request));
  }
}
