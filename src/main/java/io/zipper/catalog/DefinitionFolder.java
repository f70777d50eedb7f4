package io.zipper.catalog;

import io.zipper.problem.Problem;
import io.zipper.settings.Settings;
import io.zipper.settings.StartRefused;
import io.zipper.table.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.stereotype.Component;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** Tables as code: each YAML file of a folder defines the table that it is named after. */
@Component
class DefinitionFolder implements SmartInitializingSingleton {
  private static final YAMLMapper YAML =
      YAMLMapper.builder().enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION).build();

  private final Tables tables;
  private final @Nullable Path folder;

  DefinitionFolder(Tables tables, Settings settings) {
    this.tables = tables;
    this.folder = settings.tablesDir();
  }

  /**
   * Runs before the first request. A file that is refused stops the start, since loads would go by
   * an old definition.
   */
  @Override
  public void afterSingletonsInstantiated() {
    if (folder == null) {
      return;
    }
    try (Stream<Path> files = Files.list(folder)) {
      files
          .filter(file -> file.getFileName().toString().matches("[^.].*\\.ya?ml"))
          .sorted()
          .forEach(this::apply);
    } catch (IOException e) {
      throw new StartRefused(
          "zipper.tables-dir cannot be read: " + folder,
          "Point it at a folder of YAML definitions.");
    }
  }

  private void apply(Path file) {
    try {
      tables.define(
          new TableName(FilenameUtils.getBaseName(file.toString())),
          YAML.readTree(file),
          Tables.Sources.MAY_BE_AWAY);
    } catch (Problem | JacksonException e) {
      throw new StartRefused(
          "The definition in "
              + file
              + " was refused: "
              + (e instanceof Problem problem ? problem.detail() : e.getMessage()),
          "Correct the file.");
    }
  }
}
