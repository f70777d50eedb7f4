package io.zipper.catalog;

import io.zipper.problem.Problem;
import io.zipper.settings.Settings;
import io.zipper.settings.StartRefused;
import io.zipper.table.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.stereotype.Component;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** Definitions as code: each YAML file of a folder defines what it is named after. */
@Component
public class DefinitionFolder implements SmartInitializingSingleton {
  private static final YAMLMapper YAML =
      YAMLMapper.builder().enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION).build();

  private final Tables tables;
  private final @Nullable Path folder;

  DefinitionFolder(Tables tables, Settings settings) {
    this.tables = tables;
    this.folder = settings.tablesDir();
  }

  /** Runs before the first request. */
  @Override
  public void afterSingletonsInstantiated() {
    if (folder != null) {
      apply(
          folder,
          (name, document) ->
              tables.define(new TableName(name), document, Tables.Sources.MAY_BE_AWAY));
    }
  }

  /** A file that is refused stops the start, since loads would go by an old definition. */
  public static void apply(Path folder, BiConsumer<String, JsonNode> define) {
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file :
          files
              .filter(one -> one.getFileName().toString().matches("[^.].*\\.ya?ml"))
              .sorted()
              .toList()) {
        try {
          define.accept(FilenameUtils.getBaseName(file.toString()), YAML.readTree(file));
        } catch (Problem | JacksonException e) {
          throw new StartRefused(
              "The definition in "
                  + file
                  + " was refused: "
                  + (e instanceof Problem problem ? problem.detail() : e.getMessage()),
              "Correct the file.");
        }
      }
    } catch (IOException e) {
      throw new StartRefused(
          "zipper.tables-dir cannot be read: " + folder,
          "Point it at a folder of YAML definitions.");
    }
  }
}
