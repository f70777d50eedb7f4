package io.zipper.warehouse;

import io.zipper.local.LocalSession;
import io.zipper.sql.Field;
import io.zipper.sql.Session;
import io.zipper.table.DateRange;
import io.zipper.table.Table;
import java.util.List;

/** One table as of one commit. Later commits do not show, however long the reading lasts. */
public interface Reading extends AutoCloseable {
  Table table();

  /** The warehouse's own engine. */
  Session session();

  /** The local engine, which may be that same engine. */
  LocalSession local();

  /** A relation of the rows that a part files under these dates, with the layout's fields. */
  String rows(Layout layout, Part part, DateRange filed);

  /** The same rows with their fields in any order, which may be quicker to plan. */
  default String rowsByName(Layout layout, Part part, DateRange filed) {
    return rows(layout, part, filed);
  }

  /** A relation on the local engine with the rows of a warehouse query, in any order. */
  String toLocal(String query, List<Field> fields);

  /** A relation in the warehouse with the rows of a local engine relation. */
  String fromLocal(String relation, List<Field> fields);

  @Override
  void close();
}
