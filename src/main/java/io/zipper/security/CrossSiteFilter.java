package io.zipper.security;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.web.Problems;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Locale;
import java.util.regex.Pattern;
import org.springframework.http.HttpHeaders;
import org.springframework.web.filter.OncePerRequestFilter;

/** Refuses calls that another site's page could have made. */
final class CrossSiteFilter extends OncePerRequestFilter {

  private static final Pattern LOOPBACK =
      Pattern.compile("localhost|127(\\.\\d{1,3}){3}|\\[?(::1|(0:){7}1)]?");

  private final Access access;

  CrossSiteFilter(Access access) {
    this.access = access;
  }

  @Override
  protected void doFilterInternal(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws ServletException, IOException {
    String host = request.getServerName().toLowerCase(Locale.ROOT);
    String origin = request.getHeader(HttpHeaders.ORIGIN);
    // Without tokens, a foreign Host is a page that has pointed its own name at this machine.
    boolean checksHost = access.isOpen() || !access.allowedHosts().isEmpty();
    if (checksHost && !LOOPBACK.matcher(host).matches() && !access.allowedHosts().contains(host)) {
      Problems.send(
          response,
          Code.FORBIDDEN.because(
              "The Host "
                  + Problem.quote(host)
                  + " is foreign. Call localhost, or list it under zipper.allowed-hosts."));
    } else if (origin != null && !isOwn(origin, request)) {
      Problems.send(
          response,
          Code.FORBIDDEN.because(
              "The Origin "
                  + Problem.quote(origin)
                  + " is foreign. Only Zipper's own pages may call it from a browser."));
    } else {
      chain.doFilter(request, response);
    }
  }

  private boolean isOwn(String origin, HttpServletRequest request) {
    String authority = origin.replaceFirst("^https?://", "");
    return authority.equalsIgnoreCase(request.getHeader(HttpHeaders.HOST))
        || access.allowedHosts().contains(authority);
  }
}
