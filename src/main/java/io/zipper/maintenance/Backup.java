package io.zipper.maintenance;

import io.zipper.local.LocalEngine;
import io.zipper.local.LocalSession;
import io.zipper.local.Scratch;
import io.zipper.problem.Code;
import io.zipper.run.Leases;
import io.zipper.run.LedgerFile;
import io.zipper.run.TableQueues;
import io.zipper.settings.Settings;
import io.zipper.source.file.Upload;
import io.zipper.sql.Cancellation;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.springframework.stereotype.Service;

/** Copies the embedded warehouse and the ledger, as of one moment. */
@Service
class Backup {
  private final LocalEngine localEngine;
  private final TableQueues queues;
  private final LedgerFile ledger;
  private final Settings settings;

  Backup(LocalEngine localEngine, TableQueues queues, LedgerFile ledger, Settings settings) {
    this.localEngine = localEngine;
    this.queues = queues;
    this.ledger = ledger;
    this.settings = settings;
  }

  /**
   * Writes a zip that, unpacked, is a data folder. Writes pause only until the moment that both
   * copies show is fixed.
   *
   * @param destination opened once the copies are made
   */
  void writeTo(Upload.Work<OutputStream> destination) throws IOException {
    if (settings.warehouse().url() != null) {
      throw Code.BAD_REQUEST.because(
          "Only the embedded warehouse can be backed up here. Back up a cluster's database with its"
              + " own tools.");
    }

    try (Scratch scratch = localEngine.newScratch()) {
      Path warehouseCopy = scratch.newFile("duckdb");
      Path ledgerCopy = scratch.newFile("sqlite");
      Runnable resume = queues.pause();
      try (LocalSession local = localEngine.open(new Cancellation())) {
        if (ledger.isEmbedded()) {
          ledger.copyTo(ledgerCopy);
        }
        local.copyDatabase(warehouseCopy, resume);
      } finally {
        resume.run();
      }
      // Not closed on failure: without its directory, half a zip cannot pass for a whole one.
      ZipOutputStream zip =
          new ZipOutputStream(new BufferedOutputStream(destination.run(), 1 << 16));
      zip.setLevel(Deflater.BEST_SPEED);
      add(zip, Settings.WAREHOUSE_FILE, Files.newInputStream(warehouseCopy));
      if (ledger.isEmbedded()) {
        // Only with its own ledger, or a trial restore would take the live instance's tables.
        add(zip, Leases.ID_FILE, Files.newInputStream(settings.dataDir().resolve(Leases.ID_FILE)));
        add(zip, Settings.LEDGER_FILE, Files.newInputStream(ledgerCopy));
      }
      zip.close();
    }
  }

  private static void add(ZipOutputStream zip, String name, InputStream content)
      throws IOException {
    try (content) {
      zip.putNextEntry(new ZipEntry(name));
      content.transferTo(zip);
    }
  }
}
