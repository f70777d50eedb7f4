package io.zipper.security;

import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.security.authentication.AuthenticationManager;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.AuthenticationException;
import org.springframework.security.web.authentication.preauth.AbstractPreAuthenticatedProcessingFilter;
import org.springframework.security.web.authentication.www.BasicAuthenticationConverter;
import org.springframework.security.web.context.RequestAttributeSecurityContextRepository;
import org.springframework.util.StringUtils;

/**
 * Names a caller by its token. One whose secret is wrong goes on as nobody, so that what needs no
 * token still answers.
 */
final class TokenFilter extends AbstractPreAuthenticatedProcessingFilter {

  private static final String BEARER = "Bearer ";

  private final BasicAuthenticationConverter basic = new BasicAuthenticationConverter();

  TokenFilter(AuthenticationManager tokens) {
    setAuthenticationManager(tokens);
    setSecurityContextRepository(new RequestAttributeSecurityContextRepository());
  }

  @Override
  protected Object getPreAuthenticatedPrincipal(HttpServletRequest request) {
    return "caller";
  }

  /**
   * A browser cannot send a bearer token by itself, so its sign-in box takes the secret as the
   * password.
   */
  @Override
  protected @Nullable Object getPreAuthenticatedCredentials(HttpServletRequest request) {
    String header = request.getHeader(HttpHeaders.AUTHORIZATION);
    // Spring's own resolver takes only the characters of base64, and a secret may have any.
    if (StringUtils.startsWithIgnoreCase(header, BEARER)) {
      return header.substring(BEARER.length()).strip();
    }
    try {
      Authentication typed = basic.convert(request);
      return typed == null ? null : typed.getCredentials();
    } catch (AuthenticationException e) {
      return null;
    }
  }
}
