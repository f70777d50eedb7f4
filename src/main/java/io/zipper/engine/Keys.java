package io.zipper.engine;

import static io.zipper.sql.Sql.commas;
import static io.zipper.sql.Sql.fill;

import io.zipper.problem.Problem;
import io.zipper.sql.Dialect;
import io.zipper.sql.Field;
import io.zipper.sql.Session;
import io.zipper.table.ColumnType;
import java.util.List;
import java.util.StringJoiner;

/** Keys as text: for messages, and for remembering an erased key without keeping it. */
public final class Keys {
  private Keys() {}

  /** A few of a relation's keys, as a message names them. */
  public static List<String> sample(Session session, List<Field> keys, String relation, int limit) {
    return session.list(
        fill(
            "SELECT {texts} FROM (SELECT DISTINCT {keys} FROM {relation} r ORDER BY {keys} LIMIT"
                + " {limit}) k",
            "texts",
            commas(keys, key -> session.dialect().text(key.name(), key.type())),
            "keys",
            Field.list(keys),
            "relation",
            relation,
            "limit",
            limit),
        row -> {
          StringJoiner parts =
              keys.size() == 1 ? new StringJoiner("") : new StringJoiner(", ", "(", ")");
          for (int i = 1; i <= keys.size(); i++) {
            parts.add(Problem.quote(row.getString(i)));
          }
          return parts.toString();
        });
  }

  /** An expression for a key's digest. It is the same in every engine, and after a type widens. */
  public static String digest(Dialect sql, List<Field> keys) {
    return sql.sha256("concat(" + commas(keys, key -> sql.sha256(canonical(sql, key))) + ")");
  }

  private static String canonical(Dialect sql, Field key) {
    ColumnType type = key.type();
    if (type.isTemporal()) {
      return "replace(" + sql.text(key.name(), type) + ", 'T00:00:00', '')";
    }
    if (type.is(ColumnType.Kind.DECIMAL) && type.scale() > 0) {
      return "regexp_replace("
          + sql.text(key.name(), type)
          + ", "
          + sql.string("\\.?0*$")
          + ", '')";
    }
    return sql.text(key.name(), type);
  }
}
