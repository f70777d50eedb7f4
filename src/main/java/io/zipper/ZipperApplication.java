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
    SpringApplication.run(ZipperApplication.class, args);
  }
}
