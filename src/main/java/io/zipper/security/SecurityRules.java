package io.zipper.security;

import io.zipper.problem.Code;
import io.zipper.web.Problems;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.security.authentication.AuthenticationManager;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
import org.springframework.security.config.http.SessionCreationPolicy;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.authentication.AnonymousAuthenticationFilter;
import org.springframework.security.web.firewall.RequestRejectedHandler;

/** Which role each call needs. A call that no rule names needs the highest. */
@Configuration(proxyBeanMethods = false)
class SecurityRules {
  private static final String OWN_CONTENT_ONLY =
      "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors"
          + " 'none'";

  @Bean
  SecurityFilterChain rules(HttpSecurity http, Access access, Environment environment)
      throws IOException {
    access.check(address(environment, "server.address"));
    if (environment.containsProperty("management.server.port")) {
      access.check(address(environment, "management.server.address"));
    }
    String reader = Access.Role.READER.name();
    String loader = Access.Role.LOADER.name();
    return http
        // There is no cookie to ride on, and CallerFilter refuses a foreign Origin.
        .csrf(AbstractHttpConfigurer::disable)
        .logout(AbstractHttpConfigurer::disable)
        .sessionManagement(
            sessions -> sessions.sessionCreationPolicy(SessionCreationPolicy.STATELESS))
        .headers(
            headers ->
                headers.contentSecurityPolicy(policy -> policy.policyDirectives(OWN_CONTENT_ONLY)))
        .addFilterBefore(new CallerFilter(access), AnonymousAuthenticationFilter.class)
        .authorizeHttpRequests(
            calls ->
                calls
                    .dispatcherTypeMatchers(DispatcherType.ERROR)
                    .permitAll()
                    .requestMatchers(
                        "/actuator/health",
                        "/actuator/health/liveness",
                        "/actuator/health/readiness")
                    .permitAll()
                    .requestMatchers(HttpMethod.GET, "/**")
                    .hasRole(reader)
                    .requestMatchers(HttpMethod.HEAD, "/**")
                    .hasRole(reader)
                    .requestMatchers(HttpMethod.POST, "/tables/*/lookup")
                    .hasRole(reader)
                    .requestMatchers(
                        HttpMethod.POST,
                        "/tables/*/loads/*",
                        "/tables/*/changes",
                        "/tables/*/verify",
                        "/runs/*/cancel")
                    .hasRole(loader)
                    .requestMatchers(HttpMethod.DELETE, "/tables/*/loads/*")
                    .hasRole(loader)
                    .anyRequest()
                    .hasRole(Access.Role.ADMIN.name()))
        .exceptionHandling(
            refusals ->
                refusals
                    .authenticationEntryPoint((request, response, failure) -> challenge(response))
                    .accessDeniedHandler(
                        (request, response, failure) ->
                            Problems.send(
                                response,
                                Code.FORBIDDEN.because(
                                    "The token's role is too low. A reader queries; a loader also"
                                        + " loads, reverts and cancels; an admin does the rest."))))
        .build();
  }

  private static @Nullable InetAddress address(Environment environment, String setting)
      throws IOException {
    String address = environment.getProperty(setting, "");
    return address.isBlank() ? null : InetAddress.getByName(address);
  }

  private static void challenge(HttpServletResponse response) throws IOException {
    response.addHeader(HttpHeaders.WWW_AUTHENTICATE, "Bearer realm=\"Zipper\"");
    response.addHeader(HttpHeaders.WWW_AUTHENTICATE, "Basic realm=\"Zipper\", charset=\"UTF-8\"");
    Problems.send(
        response,
        Code.UNAUTHORIZED.because(
            "The call needs a token. Send Authorization: Bearer <secret>; in a browser, give the"
                + " secret as the password."));
  }

  @Bean
  RequestRejectedHandler oddPaths() {
    return (request, response, failure) ->
        Problems.send(
            response,
            Code.BAD_REQUEST.because(
                "The path or a header has a character that is not allowed there. For a key with"
                    + " such a character, use history?key=."));
  }

  /** Without one, Spring Boot would invent a user and log its password. */
  @Bean
  AuthenticationManager noUsers() {
    return attempt -> {
      throw new BadCredentialsException("Zipper knows only tokens");
    };
  }
}
