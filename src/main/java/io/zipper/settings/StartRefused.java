package io.zipper.settings;

import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/**
 * Settings under which the service must not start. It is shown as a cause and a remedy, with no
 * stack.
 */
public final class StartRefused extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String reason;
  private final String remedy;

  public StartRefused(String reason, String remedy) {
    super(reason + " " + remedy);
    this.reason = reason;
    this.remedy = remedy;
  }

  /** Registered in spring.factories. */
  static final class Analyzer extends AbstractFailureAnalyzer<StartRefused> {
    @Override
    protected FailureAnalysis analyze(Throwable failure, StartRefused refusal) {
      return new FailureAnalysis(refusal.reason, refusal.remedy, refusal);
    }
  }
}
