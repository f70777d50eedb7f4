package io.zipper.maintenance;

import java.lang.management.ManagementFactory;
import java.util.concurrent.TimeUnit;
import javax.management.JMException;
import javax.management.ObjectName;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/**
 * Gives freed native memory back to the system. glibc keeps what DuckDB and the JIT compiler have
 * freed in an arena for each thread, so left alone, resident memory creeps up by megabytes a
 * minute.
 */
@Component
class NativeHeap {
  private static final Logger LOG = LoggerFactory.getLogger(NativeHeap.class);

  @Scheduled(fixedDelay = 10, timeUnit = TimeUnit.SECONDS)
  void trim() {
    try {
      ManagementFactory.getPlatformMBeanServer()
          .invoke(
              new ObjectName("com.sun.management:type=DiagnosticCommand"),
              "systemTrimNativeHeap",
              null,
              null);
    } catch (JMException e) {
      LOG.debug("This JVM has no native heap that it can trim", e);
    }
  }
}
