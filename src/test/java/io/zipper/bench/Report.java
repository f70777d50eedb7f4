package io.zipper.bench;

import java.util.function.DoubleSupplier;
import java.util.stream.DoubleStream;

/** Times work, and prints the lines of the benchmark's table. */
final class Report {
  private Report() {}

  static double seconds(Runnable work) {
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e9;
  }

  static double median(int runs, Runnable work) {
    return medianOf(runs, () -> seconds(work));
  }

  static double medianOf(int runs, DoubleSupplier seconds) {
    return DoubleStream.generate(seconds).limit(runs).sorted().toArray()[runs / 2];
  }

  static void faster(String work, double zipper, double baseline, double target) {
    line(
        work,
        time(zipper),
        time(baseline),
        "%.1fx faster".formatted(baseline / zipper),
        verdict(target + "x faster", baseline / zipper >= target));
  }

  static void within(String work, double zipper, double baseline, double target) {
    line(
        work,
        time(zipper),
        time(baseline),
        "%.2fx its time".formatted(zipper / baseline),
        verdict("within " + target + "x", zipper / baseline <= target));
  }

  /** A line with no target. */
  static void ratio(String work, double zipper, double baseline) {
    line(work, time(zipper), time(baseline), "%.2fx its time".formatted(zipper / baseline), "");
  }

  static String verdict(String target, boolean met) {
    return target.replace(".0x", "x") + (met ? "" : ", **missed**");
  }

  static String time(double seconds) {
    return seconds < 1 ? "%.0f ms".formatted(seconds * 1000) : "%.2f s".formatted(seconds);
  }

  static void line(String... cells) {
    System.out.println("| " + String.join(" | ", cells) + " |");
  }
}
