package io.zipper.maintenance;

import io.zipper.run.TableQueues;
import io.zipper.warehouse.Warehouse;
import org.springframework.stereotype.Service;

/** Takes dropped rows off the disk. Writes pause meanwhile, and queries go on. */
@Service
class Compaction {
  private final Warehouse warehouse;
  private final TableQueues queues;

  Compaction(Warehouse warehouse, TableQueues queues) {
    this.warehouse = warehouse;
    this.queues = queues;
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
}
