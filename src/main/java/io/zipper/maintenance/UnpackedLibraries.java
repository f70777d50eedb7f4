package io.zipper.maintenance;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.apache.commons.io.FileUtils;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/**
 * Deletes the native libraries that the drivers unpacked into the temporary folder, once they are
 * loaded. The drivers only do so at a clean exit, so each kill would leave 60 MB behind.
 */
@Component
class UnpackedLibraries {
  private static final Path MAPPED = Path.of("/proc/self/maps");
  private static final Pattern UNPACKED =
      Pattern.compile("/.*(libduckdb_java\\d+|sqlite-[^/]*libsqlitejdbc)\\.so$");

  @EventListener(ApplicationReadyEvent.class)
  void delete() throws IOException {
    if (Files.isReadable(MAPPED)) {
      Files.readAllLines(MAPPED, ISO_8859_1).stream()
          .flatMap(line -> UNPACKED.matcher(line).results())
          .forEach(library -> FileUtils.deleteQuietly(new File(library.group())));
    }
  }
}
