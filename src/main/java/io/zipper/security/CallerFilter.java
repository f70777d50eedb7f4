package io.zipper.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.web.Problems;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.springframework.http.HttpHeaders;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.authority.SimpleGrantedAuthority;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.web.filter.OncePerRequestFilter;

/** Refuses calls that another site's page could have made, and names the caller of the rest. */
final class CallerFilter extends OncePerRequestFilter {
  private static final Pattern LOOPBACK =
      Pattern.compile("localhost|127(\\.\\d{1,3}){3}|\\[?(::1|(0:){7}1)]?");

  private final Access access;

  CallerFilter(Access access) {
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
      caller(request).ifPresent(SecurityContextHolder.getContext()::setAuthentication);
      chain.doFilter(request, response);
    }
  }

  private boolean isOwn(String origin, HttpServletRequest request) {
    String authority = origin.replaceFirst("^https?://", "");
    return authority.equalsIgnoreCase(request.getHeader(HttpHeaders.HOST))
        || access.allowedHosts().contains(authority);
  }

  private Optional<Authentication> caller(HttpServletRequest request) {
    if (access.isOpen()) {
      return Optional.of(as("local", Access.Role.ADMIN));
    }
    byte[] secret =
        secret(requireNonNullElse(request.getHeader(HttpHeaders.AUTHORIZATION), ""))
            .getBytes(UTF_8);
    return access.tokens().entrySet().stream()
        .filter(
            token ->
                MessageDigest.isEqual(
                    secret, requireNonNull(token.getValue().secret()).getBytes(UTF_8)))
        .findFirst()
        .map(token -> as(token.getKey(), requireNonNull(token.getValue().role())));
  }

  /**
   * A browser cannot send a bearer token by itself, so its sign-in box takes the secret as the
   * password.
   */
  private static String secret(String authorization) {
    String[] parts = authorization.strip().split(" +", 2);
    if (parts.length == 2 && parts[0].equalsIgnoreCase("Basic")) {
      try {
        String pair = new String(Base64.getDecoder().decode(parts[1]), UTF_8);
        return pair.substring(pair.indexOf(':') + 1);
      } catch (IllegalArgumentException e) {
        return "";
      }
    }
    return parts.length == 2 && parts[0].equalsIgnoreCase("Bearer") ? parts[1] : "";
  }

  private static Authentication as(String name, Access.Role role) {
    return UsernamePasswordAuthenticationToken.authenticated(
        name,
        null,
        EnumSet.range(Access.Role.READER, role).stream()
            .map(held -> new SimpleGrantedAuthority("ROLE_" + held))
            .toList());
  }
}
