package io.zipper.sql;

import static io.zipper.sql.Sql.FALSE;
import static io.zipper.sql.Sql.all;
import static io.zipper.sql.Sql.any;
import static io.zipper.sql.Sql.function;

import io.zipper.table.ColumnType;
import io.zipper.table.Grain;
import java.time.ZoneId;
import java.util.List;
import java.util.function.BiFunction;

/**
 * A typed expression. It knows no engine and no relation until a {@link Relation} takes it, which
 * refuses it if it names a column that is not there.
 */
public interface Expr {

  ColumnType type();

  String render(Rendering rendering);

  /** Whether it can be an operand without brackets. */
  default boolean isAtom() {
    return true;
  }

  /** The field set to this value. */
  default Assignment as(Field field) {
    Operators.requireAlike(this, field);
    return new Assignment(field, this);
  }

  default Expr eq(Expr other) {
    return Operators.comparison(this, "=", other);
  }

  default Expr ne(Expr other) {
    return Operators.comparison(this, "<>", other);
  }

  default Expr lt(Expr other) {
    return Operators.comparison(this, "<", other);
  }

  default Expr le(Expr other) {
    return Operators.comparison(this, "<=", other);
  }

  default Expr gt(Expr other) {
    return Operators.comparison(this, ">", other);
  }

  default Expr ge(Expr other) {
    return Operators.comparison(this, ">=", other);
  }

  /** True when both are equal or both are NULL, and never NULL itself. */
  default Expr same(Expr other) {
    Operators.requireAlike(this, other);
    return Operators.atom(
        ColumnType.BOOLEAN, in -> in.dialect().same(in.operand(this), in.operand(other)));
  }

  default Expr in(List<? extends Expr> values) {
    values.forEach(value -> Operators.requireAlike(this, value));
    return values.isEmpty()
        ? FALSE
        : Operators.compound(
            ColumnType.BOOLEAN, in -> in.operand(this) + " IN (" + in.list(values) + ")");
  }

  default Expr isNull() {
    return Operators.compound(ColumnType.BOOLEAN, in -> in.operand(this) + " IS NULL");
  }

  default Expr isNotNull() {
    return Operators.compound(ColumnType.BOOLEAN, in -> in.operand(this) + " IS NOT NULL");
  }

  default Expr and(Expr other) {
    return all(List.of(this, other));
  }

  default Expr or(Expr other) {
    return any(List.of(this, other));
  }

  /** This value, or the other where this is NULL. */
  default Expr orElse(Expr other) {
    Operators.requireAlike(this, other);
    return function("coalesce", type(), List.of(this, other));
  }

  default Expr plus(Expr other) {
    return Operators.arithmetic(this, "+", other);
  }

  default Expr minus(Expr other) {
    return Operators.arithmetic(this, "-", other);
  }

  default Expr cast(ColumnType type) {
    return map(type, (sql, value) -> sql.cast(value, type));
  }

  /** The value as another type, or NULL where that would change it. */
  default Expr convert(ColumnType type, ZoneId zone) {
    return map(type, (sql, value) -> sql.convert(value, type(), type, zone));
  }

  /** A timestamp, cut down to the start of its hour, minute or second. */
  default Expr truncate(Grain grain) {
    return map(type(), (sql, time) -> sql.truncate(time, grain));
  }

  /** Its one spelling as text. */
  default Expr text() {
    return map(ColumnType.STRING, (sql, value) -> sql.text(value, type()));
  }

  /** A function of this value that each engine spells in its own way. */
  default Expr map(ColumnType type, BiFunction<Dialect, String, String> spelling) {
    return Operators.atom(type, in -> spelling.apply(in.dialect(), in.operand(this)));
  }
}
