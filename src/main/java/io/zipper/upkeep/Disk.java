package io.zipper.upkeep;

import io.zipper.problem.Code;
import io.zipper.run.Leases;
import io.zipper.run.LedgerFile;
import io.zipper.run.TableQueues;
import io.zipper.settings.Settings;
import io.zipper.source.file.Upload;
import io.zipper.sql.Cancellation;
import io.zipper.warehouse.Warehouse;
import io.zipper.workbench.Bench;
import io.zipper.workbench.Scratch;
import io.zipper.workbench.Workbench;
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

/** Work on the warehouse as a whole, for which writes must pause. Queries go on. */
@Service
class Disk {
  private final Warehouse warehouse;
  private final Workbench workbench;
  private final TableQueues queues;
  private final LedgerFile ledger;
  private final Settings settings;

  Disk(
      Warehouse warehouse,
      Workbench workbench,
      TableQueues queues,
      LedgerFile ledger,
      Settings settings) {
    this.warehouse = warehouse;
    this.workbench = workbench;
    this.queues = queues;
    this.ledger = ledger;

    this.settings = settings;
  }

  void compactIfWasteful() {
    if (warehouse.wastesSpace()) {
      compact(false);
    }
  }

  /** An urgent compaction stops the queries that would keep it from ending. */
  void compact(boolean urgent) {
    Runnable resume = queues.pause();
    try {
      warehouse.compact(urgent);
    } finally {
      resume.run();
    }
  }

  /**
   * Writes a zip that, unpacked, is a data folder. Writes pause only until the moment that both
   * copies show is fixed.
   *
   * @param destination opened once the copies are made
   */
  void backUp(Upload.Work<OutputStream> destination) throws IOException {
    if (settings.warehouse().url() != null) {
      throw Code.BAD_REQUEST.because(
          "Only the embedded warehouse can be backed up here. Back up a cluster's database with its"
              + " own tools.");
    }

    try (Scratch scratch = workbench.newScratch()) {
      Path warehouseCopy = scratch.newFile("duckdb");
      Path ledgerCopy = scratch.newFile("sqlite");
      Runnable resume = queues.pause();
      try (Bench bench = workbench.open(new Cancellation())) {
        if (ledger.isEmbedded()) {
          ledger.copyTo(ledgerCopy);
        }
        bench.copyDatabase(warehouseCopy, resume);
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
