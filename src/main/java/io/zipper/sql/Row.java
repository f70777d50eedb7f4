package io.zipper.sql;

import io.zipper.table.BusinessDate;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A row of a small result. Values travel as text, which no driver's time zone moves. */
public final class Row {

  private final Map<Expr, @Nullable String> texts = new HashMap<>();

  Row(List<? extends Expr> values, ResultSet result) throws SQLException {
    for (int i = 0; i < values.size(); i++) {
      texts.put(values.get(i), result.getString(i + 1));
    }
  }

  public Optional<String> text(Expr value) {
    if (!texts.containsKey(value)) {
      throw new IllegalArgumentException(value + " was not fetched");
    }
    return Optional.ofNullable(texts.get(value));
  }

  /** Zero for NULL, which is the sum of no rows. */
  public long number(Expr value) {
    return text(value).map(Long::parseLong).orElse(0L);
  }

  public Optional<LocalDateTime> time(Expr value) {
    return text(value).map(Row::parseTime);
  }

  public Optional<BusinessDate> date(Expr value) {
    return time(value).map(BusinessDate::new);
  }

  /** A date or timestamp from its {@link Dialect#text}. */
  public static LocalDateTime parseTime(String text) {
    return text.contains("T") ? LocalDateTime.parse(text) : LocalDate.parse(text).atStartOfDay();
  }
}
