package io.zipper.run;

import io.zipper.web.Problems;
import jakarta.servlet.http.HttpServletRequest;
import java.net.URI;
import java.util.Collections;
import java.util.Locale;
import org.springframework.http.ResponseEntity;

/** How a write answers its caller. */
public final class Answers {
  private Answers() {}

  /**
   * Exactly 200, and only after the commit, since some orchestrators count a 202 as done. A caller
   * that asked for it gets 202 and a Location at once.
   */
  public static ResponseEntity<Object> to(HttpServletRequest request, ActiveRun active) {
    if (Collections.list(request.getHeaders("Prefer")).stream()
        .anyMatch(preference -> preference.toLowerCase(Locale.ROOT).contains("respond-async"))) {
      return ResponseEntity.accepted()
          .location(URI.create(request.getContextPath() + "/runs/" + active.run().id()))
          .header("Preference-Applied", "respond-async")
          .body(active.run());
    }
    Run run = active.await();
    Run.Failure error = run.error();
    return error == null
        ? ResponseEntity.ok(run)
        : Problems.response(error.code().because(error.detail()), error.code().status(), run.id());
  }
}
