package io.zipper.warehouse.hive;

import io.zipper.table.TableName;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What one zipper table's objects are called on the cluster. */
record Names(TableName table) {
  private static final Pattern COMMIT_VIEW = Pattern.compile("zipper_(\\w+)__commit");

  /** The table whose commit view has this name, if it is one. */
  static Optional<TableName> tableOf(String object) {
    Matcher name = COMMIT_VIEW.matcher(object);
    return name.matches() ? Optional.of(new TableName(name.group(1))) : Optional.empty();
  }

  static String randomId() {
    return UUID.randomUUID().toString().substring(0, 8);
  }

  /** The partitioned table with all the rows, committed or not. */
  String store() {
    return "zipper_" + table + "__store";
  }

  /** The view that names the committed partitions. Changing it is the commit. */
  String commit() {
    return "zipper_" + table + "__commit";
  }

  /** The prefix of a writer's work tables and staged files. */
  String writing() {
    return "zipper_" + table + "__write0";
  }

  /** The prefix of a reader's. It holds the day, by which a leftover is told from one in use. */
  String reading(LocalDate day) {
    return anyReading() + day.format(DateTimeFormatter.BASIC_ISO_DATE) + "_";
  }

  String anyReading() {
    return "zipper_" + table + "__read0";
  }
}
