package io.zipper.web;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ValveBase;
import org.apache.coyote.ActionCode;
import org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.stereotype.Component;

/**
 * Tells whether a caller has hung up before any of its answer was sent. The servlet API only finds
 * out by writing, which is too late to stop a long query.
 */
@Component
public class Hangups implements WebServerFactoryCustomizer<TomcatServletWebServerFactory> {
  private static final String WIRE = Hangups.class.getName();

  @Override
  public void customize(TomcatServletWebServerFactory tomcat) {
    tomcat.addContextValves(
        new ValveBase(true) {
          @Override
          public void invoke(Request request, Response response)
              throws IOException, ServletException {
            request.setAttribute(WIRE, request.getCoyoteRequest());
            getNext().invoke(request, response);
          }
        });
  }

  /** Call it from the request's own thread. The end of the stream shows as something to read. */
  public static boolean hasHungUp(HttpServletRequest request) {
    if (request.getAttribute(WIRE) instanceof org.apache.coyote.Request wire && wire.isFinished()) {
      wire.action(ActionCode.AVAILABLE, true);
      return wire.getAvailable() > 0;
    }
    return false;
  }
}
