package io.zipper.source.file;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The formats that Zipper reads and writes, each with its media types and file extensions. */
public enum FileFormat {
  CSV("text/csv", "application/csv", "text/plain", "application/vnd.ms-excel", ".csv", ".txt"),
  TSV("text/tab-separated-values", ".tsv", ".tab"),
  JSON("application/json", ".json"),
  NDJSON(
      "application/x-ndjson", "application/jsonl", "application/x-jsonlines", ".ndjson", ".jsonl"),
  PARQUET(
      "application/vnd.apache.parquet", "application/x-parquet", "application/parquet", ".parquet"),
  XLSX("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", ".xlsx");

  private final String names;

  FileFormat(String... names) {
    this.names = String.join(" ", names);
  }

  /** The format with that media type, or that extension with its dot. */
  public static Optional<FileFormat> named(String name) {
    return Arrays.stream(values())
        .filter(format -> List.of(format.names.split(" ")).contains(name.toLowerCase(Locale.ROOT)))
        .findFirst();
  }

  public String mediaType() {
    return names.substring(0, names.indexOf(' '));
  }
}
