package io.zipper.source.jdbc;

import io.zipper.stage.RawColumn;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A database's table or query, as one view of it shows it.
 *
 * @param name see {@link SourceView#tableName}
 * @param transfers one for each of its columns, invisible ones too
 */
record SourceTable(Optional<String> name, List<Vendor.Transfer> transfers) {
  /** The pull's table or query, in a view that has begun. */
  static SourceTable open(Statement statement, Vendor vendor, Pull pull) throws SQLException {
    Selection selection = new Selection(pull, vendor::quote, (column, wall) -> wall);
    Optional<Vendor.Catalog> catalog =
        pull.table().isEmpty()
            ? Optional.empty()
            : Optional.of(vendor.catalog(statement, selection.table()));
    List<Vendor.Transfer> transfers = new ArrayList<>();
    try (ResultSet none =
        statement.executeQuery(
            selection.probe(catalog.map(Vendor.Catalog::invisible).orElse(List.of())))) {
      for (int i = 1; i <= none.getMetaData().getColumnCount(); i++) {
        Vendor.Transfer transfer =
            vendor.transfer(
                none.getMetaData().getColumnLabel(i),
                vendor.typeOf(none.getMetaData(), i),
                "f" + (i - 1));
        transfers.add(catalog.map(known -> known.completing(transfer)).orElse(transfer));
      }
    }
    return new SourceTable(catalog.map(Vendor.Catalog::name), transfers);
  }

  List<RawColumn> columns() {
    return transfers.stream().map(Vendor.Transfer::column).toList();
  }
}
