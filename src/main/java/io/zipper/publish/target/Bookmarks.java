package io.zipper.publish.target;

import io.zipper.problem.Code;
import io.zipper.table.Publish;
import io.zipper.table.StoredJson;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * Tells whether a copy is Zipper's own, and as Zipper left it. The table zipper_copies has a row
 * for each copy of its schema.
 */
final class Bookmarks {
  private static final String TABLE = "zipper_copies";
  private static final String COMMENT = "Kept by Zipper: how far each copy has got.";
  private static final int MOST_WITNESSES = 16;

  private final Target target;
  private final CopyName name;

  /**
   * A bookmark, and the means to notice that the copy was restored or emptied without it.
   *
   * @param witnesses ids of versions that were written or deleted lately
   * @param fingerprint a digest of their rows, and of what the catalog says of the table
   */
  private record Entry(Bookmark bookmark, List<String> witnesses, String fingerprint) {}

  Bookmarks(Target target, CopyName name) {
    this.target = target;
    this.name = name;
  }

  /** The comment by which a copy is known. Each one that is built has its own. */
  String newComment() {
    return owned() + UUID.randomUUID();
  }

  private String owned() {
    return "Kept by Zipper: the history of %s as %s. Do not change it. "
        .formatted(name.owner(), name.table());
  }

  /** Refuses to go on if any of the copy's names belongs to someone else. */
  CopyState inspect() {
    Optional<Target.Described> bookmarks = target.describe(TABLE);
    Optional<Target.Described> copy = target.describe(name.table());
    Optional<Target.Described> view = target.describe(name.view());
    checkOwn(TABLE, bookmarks, found -> found.comment().equals(COMMENT));
    checkOwn(name.table(), copy, found -> !found.isView() && found.comment().startsWith(owned()));
    Optional<Entry> entry = bookmarks.flatMap(_ -> entry());
    // MySQL's views have no comment. One outlives its table there, and then has no columns.
    checkOwn(
        name.view(),
        view,
        found ->
            found.isView()
                && (copy.isPresent() || entry.isPresent())
                && (found.columns().isEmpty() || found.columns().containsKey(Publish.VERSION_ID)));
    Optional<Bookmark> intact =
        copy.flatMap(found ->
                entry.filter(
                    last -> last.fingerprint().equals(fingerprint(found, last.witnesses()))))
            .map(Entry::bookmark);
    return new CopyState(
        copy.isPresent(), view.isPresent(), bookmarks.isPresent(), intact.orElse(null));
  }

  private void checkOwn(
      String table, Optional<Target.Described> found, Predicate<Target.Described> isOwn) {
    if (found.isPresent() && !isOwn.test(found.get())) {
      throw Code.PUBLISH_CONFLICT.because(
          "The connection '%s' has a table or view '%s' that Zipper did not create for '%s', or whose comment was changed. Drop or rename it, or set another 'publish.table'."
              .formatted(name.connection(), table, name.owner()));
    }
  }

  void createTable() {
    target.createBookmarks(TABLE, COMMENT);
  }

  private Optional<Entry> entry() {
    return target
        .jdbc()
        .query(
            "SELECT bookmark FROM " + target.qualified(TABLE) + " WHERE name = ?",
            (row, _) -> StoredJson.MAPPER.readValue(row.getString(1), Entry.class),
            name.table())
        .stream()
        .findFirst();
  }

  /** Notes, in the open transaction, what the copy holds after a write to these versions. */
  void save(Bookmark bookmark, List<String> written) {
    List<String> witnesses =
        Stream.concat(written.stream(), entry().stream().flatMap(last -> last.witnesses().stream()))
            .distinct()
            .limit(MOST_WITNESSES)
            .toList();
    Entry entry =
        new Entry(
            bookmark,
            witnesses,
            fingerprint(target.describe(name.table()).orElseThrow(), witnesses));
    forget();
    target
        .jdbc()
        .update(
            "INSERT INTO " + target.qualified(TABLE) + " (name, bookmark) VALUES (?, ?)",
            name.table(),
            StoredJson.MAPPER.writeValueAsString(entry));
  }

  void forget() {
    target
        .jdbc()
        .update("DELETE FROM " + target.qualified(TABLE) + " WHERE name = ?", name.table());
  }

  private String fingerprint(Target.Described copy, List<String> witnesses) {
    List<String> parts =
        new ArrayList<>(List.of(copy.comment(), copy.identity(), copy.columns().toString()));
    if (!witnesses.isEmpty() && copy.columns().containsKey(Publish.VERSION_ID)) {
      parts.addAll(
          target
              .jdbc()
              .query(
                  "SELECT * FROM %s WHERE %s ORDER BY version_id"
                      .formatted(target.copy(), Target.isAnyOf(witnesses)),
                  (row, _) -> digestOf(row)));
    }
    return DigestUtils.sha256Hex(String.join("\n", parts));
  }

  private static String digestOf(ResultSet row) throws SQLException {
    StringJoiner cells = new StringJoiner(",");
    for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
      byte[] cell = row.getBytes(i);
      cells.add(cell == null ? "" : DigestUtils.sha256Hex(cell));
    }
    return cells.toString();
  }
}
