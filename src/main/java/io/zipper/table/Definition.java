package io.zipper.table;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.media.Schema.RequiredMode;
import java.time.Duration;
import java.time.Period;
import java.time.ZoneId;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a user says about a table, with every default filled in. See {@link Definitions}. */
@Schema(description = "A table's definition. Only `key` is required.")
public record Definition(
    @Schema(description = "The columns that identify a row.", requiredMode = RequiredMode.REQUIRED)
        List<String> key,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Source source,
    @Schema(description = "Columns whose first non-NULL value says when the row last changed.")
        List<String> changedAt,
    @Schema(description = "A column that orders rows with equal `changedAt`.")
        @JsonInclude(JsonInclude.Include.NON_NULL)
        @Nullable String sequence,
    @Schema(
            type = "string",
            defaultValue = "PT1H",
            description = "How far before the watermark a pull starts.")
        Duration lookback,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable DeletedWhen deletedWhen,
    @Schema(
            defaultValue = "detect",
            description = "With `ignore`, a pull keeps the keys that the source no longer has.")
        @JsonInclude(JsonInclude.Include.NON_NULL)
        @Nullable HardDeletes hardDeletes,
    @Schema(
            implementation = Object.class,
            description =
                "How columns are written: dd/MM/yyyy, #.##0,00, epoch-millis or epoch-seconds.")
        @JsonInclude(JsonInclude.Include.NON_EMPTY)
        @JsonSetter(nulls = Nulls.AS_EMPTY)
        Map<String, Format> formats,
    @Schema(description = "Texts that mean NULL in a file.")
        @JsonInclude(JsonInclude.Include.NON_EMPTY)
        @JsonSetter(nulls = Nulls.AS_EMPTY)
        List<String> nullText,
    @Schema(
            implementation = Object.class,
            description =
                "Types by column: string, boolean, int, bigint, double, decimal(p,s), date,"
                    + " timestamp or binary.")
        Map<String, ColumnType> columns,
    @Schema(description = "Columns that are never stored.") List<String> exclude,
    @Schema(description = "Columns that may be absent, and are then NULL.") List<String> retired,
    @Schema(description = "Old name to new name: one column, read under either.")
        Map<String, String> renamed,
    @Schema(description = "Type 1 columns: every version shows the latest value.")
        List<String> overwrite,
    @Schema(description = "Type 0 columns: every version shows the first non-NULL value.")
        List<String> original,
    @Schema(
            description =
                "Columns of which each version shows the last value that it had while it held.")
        @JsonInclude(JsonInclude.Include.NON_EMPTY)
        @JsonSetter(nulls = Nulls.AS_EMPTY)
        List<String> untracked,
    @Schema(defaultValue = "day") Grain grain,
    @Schema(
            type = "string",
            description = "Where a date begins and ends. By default, the service's zone.")
        ZoneId zone,
    @Schema(
            defaultValue = "half-open",
            description = "With `closed`, the end shown is a version's last date.")
        Intervals intervals,
    @Schema(
            defaultValue = "9999-12-31",
            description = "The end that an open version shows: any text, or null.")
        @Nullable String openEnd,
    @Schema(
            type = "string",
            defaultValue = "P3M",
            description = "How far back the `_recent` view reaches.")
        Period recent,
    @Schema(
            type = "string",
            description = "History older than this is purged, such as P2Y. By default, none is.")
        @JsonInclude(JsonInclude.Include.NON_NULL)
        @Nullable Period retention,
    @Schema(defaultValue = "start_date") String startColumn,
    @Schema(defaultValue = "end_date") String endColumn,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Publish publish,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable ChangeLimits guards,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Schedule schedule) {

  /** How the end of a version is shown. */
  public enum Intervals {
    @JsonProperty("half-open")
    HALF_OPEN,
    @JsonProperty("closed")
    CLOSED
  }

  /** What a pull makes of a key that the source no longer has. */
  public enum HardDeletes {
    @JsonProperty("detect")
    DETECT,
    @JsonProperty("ignore")
    IGNORE
  }

  /** Where a pull reads. */
  @Schema(description = "Where a pull reads. Without it, files are uploaded.")
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Source(
      @Schema(description = "A name under `zipper.connections`, or `warehouse`.")
          @Nullable String connection,
      @Schema(
              description =
                  "A table or view, optionally with its schema. With `*`, all tables that match.")
          @Nullable String table,
      @Schema(description = "A date column of `table` that makes the source dated.")
          @Nullable String partition,
      @Schema(description = "A SELECT, instead of `table`. It may use `:date`.")
          @Nullable String query,
      @Schema(description = "Whether `query` can show any date.") @Nullable Boolean dated,
      @Schema(
              description =
                  "Whether a live source keeps several rows for a key, of which the latest counts.")
          @Nullable Boolean appendOnly,
      @Schema(description = "Whether to keep the history from the source's log, and not by pulls.")
          @Nullable Boolean follow,
      @Schema(description = "Tables in several connections, instead of `connection` and `table`.")
          @Nullable List<Shard> shards,
      @Schema(description = "A column to add, with each row's `connection.database.table`.")
          @Nullable String shardColumn) {

    /** The tables that it names; none if it is a query. */
    public List<Shard> tables() {
      return shards != null
          ? shards
          : table == null ? List.of() : List.of(new Shard(requireNonNull(connection), table));
    }

    public List<String> connections() {
      return connection != null
          ? List.of(connection)
          : tables().stream().map(Shard::connection).distinct().toList();
    }

    /** Whether it reads any number of tables as one. */
    public boolean hasShards() {
      return shards != null || shardColumn != null || (table != null && table.contains("*"));
    }

    /** Whether two different rows of one key show that the key is wrong. */
    public boolean hasOneRowForEachKey() {
      return !showsAnyDate() && !Boolean.TRUE.equals(appendOnly);
    }

    /** Whether both read the same rows. */
    public boolean isSameAs(Source other) {
      return Objects.equals(connection, other.connection)
          && (shards == null) == (other.shards == null)
          && Objects.equals(table, other.table)
          && Objects.equals(partition, other.partition)
          && Objects.equals(query, other.query);
    }

    /** Whether the source can show any date, and not only its present state. */
    public boolean showsAnyDate() {
      return partition != null || Boolean.TRUE.equals(dated);
    }
  }

  /** The mark of a row that deletes its key. */
  @Schema(
      description =
          "A row deletes its key if `column` has the value `equals` or, with `notNull`, any value.")
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record DeletedWhen(
      String column, @JsonProperty("equals") @Nullable String value, @Nullable Boolean notNull) {}

  /** This definition for a file that has the key under other names. */
  public Definition keyedBy(List<String> names) {
    return with(names, renamed, retired);
  }

  Definition naming(Map<String, String> nowRenamed, List<String> nowRetired) {
    return with(key, nowRenamed, nowRetired);
  }

  private Definition with(
      List<String> names, Map<String, String> nowRenamed, List<String> nowRetired) {
    return new Definition(
        names,
        source,
        changedAt,
        sequence,
        lookback,
        deletedWhen,
        hardDeletes,
        formats,
        nullText,
        columns,
        exclude,
        nowRetired,
        nowRenamed,
        overwrite,
        original,
        untracked,
        grain,
        zone,
        intervals,
        openEnd,
        recent,
        retention,
        startColumn,
        endColumn,
        publish,
        guards,
        schedule);
  }

  public boolean hasShards() {
    return source != null && source.hasShards();
  }

  public Optional<String> shardColumn() {
    return Optional.ofNullable(source).map(Source::shardColumn);
  }

  /** Whether a row keeps its key when it moves to another shard. */
  public boolean keysSpanShards() {
    return hasShards() && shardColumn().filter(column -> lists(key, column)).isEmpty();
  }

  public boolean follows() {
    return source != null && Boolean.TRUE.equals(source.follow());
  }

  /** Every column of which a field says how to treat it, as that field spells it. */
  public List<String> namedColumns() {
    return Stream.concat(
            Stream.of(Policy.values()).map(policy -> policy.columnsIn(this)),
            Stream.of(controlColumns(), exclude, columns.keySet(), formats.keySet()))
        .flatMap(Collection::stream)
        .toList();
  }

  public boolean detectsHardDeletes() {
    return hardDeletes != HardDeletes.IGNORE;
  }

  /** The columns that say how a row is to be taken, which are read even if they are excluded. */
  public List<String> controlColumns() {
    return Stream.of(
            key.stream(),
            changedAt.stream(),
            Stream.ofNullable(sequence),
            Stream.ofNullable(deletedWhen).map(DeletedWhen::column))
        .flatMap(names -> names)
        .toList();
  }

  /** Whether a column is neither stored nor used. */
  public boolean ignores(String name) {
    return lists(exclude, name) && !lists(controlColumns(), name);
  }

  /**
   * Whether both definitions take a row's change time from the same columns, written the same way.
   */
  public boolean timesRowsAs(Definition earlier) {
    return changedAt.stream()
            .map(this::identity)
            .toList()
            .equals(earlier.changedAt.stream().map(this::identity).toList())
        && changedAt.stream()
            .map(this::format)
            .toList()
            .equals(earlier.changedAt.stream().map(earlier::format).toList());
  }

  public Timeline timeline() {
    return new Timeline(grain, zone);
  }

  /** The name under which a column is shown today, whichever of its names is given. */
  public String currentName(String name) {
    String current = name.strip();
    // Bounded, so that a circle of renames ends too. Validation refuses one.
    for (int step = 0; step < renamed.size(); step++) {
      String before = fold(current);
      Optional<String> next =
          renamed.keySet().stream()
              .filter(old -> fold(old).equals(before))
              .findFirst()
              .map(renamed::get);
      if (next.isEmpty()) {
        break;
      }
      current = next.get().strip();
    }
    return current;
  }

  /** What all the names of one column have in common: columns match when this is equal. */
  public String identity(String name) {
    return fold(currentName(name));
  }

  /** Whether a field of this definition lists the column, under any of its names. */
  public boolean lists(Collection<String> field, String name) {
    String identity = identity(name);
    return field.stream().anyMatch(listed -> identity(listed).equals(identity));
  }

  /** The name for a new column: as this definition spells it, if it does. */
  public String nameForNew(String name) {
    String identity = identity(name);
    return currentName(
        Stream.concat(key.stream(), columns.keySet().stream())
            .filter(own -> identity(own).equals(identity))
            .findFirst()
            .orElse(name));
  }

  public Optional<ColumnType> declaredType(String name) {
    return byColumn(columns, name);
  }

  public Optional<Format> format(String name) {
    return byColumn(formats, name);
  }

  private <T> Optional<T> byColumn(Map<String, T> field, String name) {
    String identity = identity(name);
    return field.entrySet().stream()
        .filter(entry -> identity(entry.getKey()).equals(identity))
        .map(Map.Entry::getValue)
        .findFirst();
  }

  /** A name without the differences that matching ignores. */
  public static String fold(String name) {
    return name.strip().toLowerCase(Locale.ROOT);
  }
}
