package io.zipper;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.ConfigurationPropertiesScan;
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
      // Spring has said why. A thread that some part left running must not keep a dead service
      // alive.
      System.exit(1);
    }
  }
}
