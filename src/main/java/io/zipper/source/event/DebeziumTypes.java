package io.zipper.source.event;

import io.zipper.source.SourceType;
import io.zipper.table.ColumnType;
import org.jspecify.annotations.Nullable;

/** The column types that Debezium's values need. */
final class DebeziumTypes {
  private DebeziumTypes() {}

  /** Whether it is a decimal that may need more digits than a stored one can have. */
  static boolean isWide(DebeziumCell cell) {
    return cell.source().isWideDecimal()
        || cell.logical().equals("VariableScaleDecimal")
        || (cell.logical().equals("Decimal")
            && cell.parameter("connect.decimal.precision", Integer.MAX_VALUE)
                > ColumnType.MAX_PRECISION);
  }

  /**
   * The type that the column needs. One that was pulled needs another only if its source has
   * widened it since.
   */
  static @Nullable ColumnType neededFor(DebeziumCell cell) {
    if (!cell.hasSource()) {
      return cell.isBare() ? null : statedType(cell);
    }
    if (!cell.column().isStored()) {
      return cell.column().type();
    }
    if (cell.is(ColumnType.Kind.INT)
        && cell.value().isIntegralNumber()
        && !cell.value().canConvertToInt()) {
      return ColumnType.BIGINT;
    }
    return cell.logical().equals("Decimal") ? statedType(cell) : null;
  }

  private static @Nullable ColumnType statedType(DebeziumCell cell) {
    DebeziumTimes.Kind time = DebeziumTimes.kindOf(cell);
    if (time != null) {
      return switch (time) {
        case DATE -> ColumnType.DATE;
        case WALL_TIME, INSTANT -> ColumnType.TIMESTAMP;
        case TIME_OF_DAY -> ColumnType.STRING;
        case YEAR -> ColumnType.INT;
      };
    }
    return switch (cell.logical()) {
      case "Bits" ->
          cell.isMySql()
              ? SourceType.parse("bit(" + cell.parameter("length", 2) + ")").columnType()
              : ColumnType.STRING;
      case "Decimal" ->
          SourceType.parse(
                  "decimal(%d,%d)"
                      .formatted(
                          cell.parameter("connect.decimal.precision", ColumnType.MAX_PRECISION),
                          cell.parameter("scale", 0)))
              .columnType();
      case "Point", "Geometry" -> ColumnType.BINARY;
      default ->
          switch (cell.schema().path("type").asString("")) {
            case "int8", "int16", "int32" -> ColumnType.INT;
            case "int64" -> ColumnType.BIGINT;
            case "float", "double", "float32", "float64" -> ColumnType.DOUBLE;
            case "boolean" -> ColumnType.BOOLEAN;
            case "bytes" -> ColumnType.BINARY;
            case "array" -> ColumnType.STRING;
            default -> null;
          };
    };
  }
}
