package io.zipper.run;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.table.Schedule;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import org.springframework.scheduling.support.CronExpression;

/** When a schedule fires. */
public record Cron(CronExpression expression, ZoneId zone) {

  /** It takes cron's five fields, or six with the seconds first. */
  public static Cron of(Schedule schedule, ZoneId zone) {
    String text = schedule.cron().strip();
    try {
      Cron cron =
          new Cron(
              CronExpression.parse(text.split("\\s+", -1).length == 5 ? "0 " + text : text), zone);
      if (cron.after(Instant.now()).equals(Instant.MAX)) {
        throw new IllegalArgumentException("it never fires");
      }
      return cron;
    } catch (IllegalArgumentException e) {
      throw Code.BAD_DEFINITION.because(
          "%s is no schedule: %s. Write the minute, hour, day, month and weekday, as in 0 1 * * *."
              .formatted(Problem.quote(text), e.getMessage()));
    }
  }

  public Instant after(Instant time) {
    ZonedDateTime next = expression.next(time.atZone(zone));
    return next == null ? Instant.MAX : next.toInstant();
  }
}
