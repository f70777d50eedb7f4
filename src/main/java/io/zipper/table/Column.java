package io.zipper.table;

import org.jspecify.annotations.Nullable;

/**
 * A stored column.
 *
 * @param id names the column in storage, so that a user's name never has to be an identifier there
 * @param provisional only NULLs have been seen, so the first values may still choose the type
 * @param joined the date from which every batch must have the column
 * @param earliest the first date whose batch had it
 * @param decimalComma its numbers have come as text with a decimal comma
 * @param source none if it was never pulled from a database
 */
public record Column(
    int id,
    String name,
    ColumnType type,
    boolean provisional,
    BusinessDate joined,
    BusinessDate earliest,
    boolean decimalComma,
    @Nullable SourceColumn source) {

  public Column named(String newName) {
    return new Column(id, newName, type, provisional, joined, earliest, decimalComma, source);
  }

  public Column typed(ColumnType newType) {
    return new Column(id, name, newType, false, joined, earliest, decimalComma, source);
  }

  public Column dated(BusinessDate newJoined, BusinessDate newEarliest) {
    return new Column(id, name, type, provisional, newJoined, newEarliest, decimalComma, source);
  }

  public Column pulledFrom(@Nullable SourceColumn newSource) {
    return new Column(id, name, type, provisional, joined, earliest, decimalComma, newSource);
  }

  public Column withDecimalComma() {
    return new Column(id, name, type, provisional, joined, earliest, true, source);
  }
}
