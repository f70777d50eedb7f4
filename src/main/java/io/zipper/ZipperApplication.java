package io.zipper;

import io.zipper.problem.Problem;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.ConfigurationPropertiesScan;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.scheduling.annotation.EnableScheduling;

/** Starts Zipper. */
@SpringBootApplication
@ConfigurationPropertiesScan
@EnableScheduling
public class ZipperApplication {
  public static void main(String[] args) {
    try {
      SpringApplication.run(ZipperApplication.class, args);
    } catch (RuntimeException | Error e) {
      // Spring says more, unless the logging itself failed.
      System.err.println(
          "Zipper did not start: "
              + Problem.unquoted(String.valueOf(NestedExceptionUtils.getMostSpecificCause(e))));
      // A thread that some part left running must not keep a dead service
      // alive.
      System.exit(1);
    }
  }
}
