package io.zipper.web;

import org.apache.catalina.connector.Connector;
import org.springframework.boot.tomcat.TomcatConnectorCustomizer;
import org.springframework.stereotype.Component;

/** The settings of Tomcat's connector that Spring has no property for. */
@Component
class ConnectorSettings implements TomcatConnectorCustomizer {
  // Tomcat reads a body 8 KB at a time, which makes system calls much of a large upload's time.
  private static final int READ_BYTES = 64 << 10;

  @Override
  public void customize(Connector connector) {
    connector.setProperty("socket.appReadBufSize", Integer.toString(READ_BYTES));
    // Left to the firewall, which can answer with a problem.
    connector.setEncodedSolidusHandling("passthrough");
  }
}
