package io.zipper.warehouse.hive;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.sql.SqlFailure;
import java.time.Duration;
import java.util.Optional;

/**
 * Makes a manifest the table's. A statement can stall for any time and still take effect, so a
 * commit is not a change of the view, which could undo a later one. It is the creation of a claim
 * on its number, which fails if another writer has been there first.
 */
final class Commits {
  // After a statement that took longer, another instance may have had the table meanwhile.
  private static final Duration STALL = Duration.ofSeconds(2);

  private final HiveSession session;
  private final Connections connections;
  private final Manifests manifests;
  private final Names names;

  Commits(HiveSession session, Connections connections, Manifests manifests, Names names) {
    this.session = session;
    this.connections = connections;
    this.manifests = manifests;
    this.names = names;
  }

  void commit(Manifest next) {
    manifests.stage(session, names, next);
    session.cancellation().seal();
    String claim =
        "%s AS SELECT 'commit:%s' AS commit_id"
            .formatted(names.claim(Manifest.number(next.id())), next.id());
    try {
      session.execute("CREATE VIEW " + claim);
      conclude(session, next);
    } catch (SqlFailure e) {
      // The claim may be another's, or only a reply may be lost.
      try (HiveSession again = openAgain(e)) {
        again.execute("CREATE VIEW IF NOT EXISTS " + claim);
        conclude(again, next);
      } catch (SqlFailure unanswered) {
        throw Code.OUTCOME_UNKNOWN.because("The commit got no reply.", unanswered);
      }
    }
  }

  private HiveSession openAgain(SqlFailure failure) {
    try {
      return connections.openNew(session.cancellation(), names.writing());
    } catch (Problem unreachable) {
      throw Code.OUTCOME_UNKNOWN.because("The commit got no reply.", failure);
    }
  }

  /**
   * A claim that is not the highest counts for nothing, and the run's receipt then says what became
   * of it.
   */
  private void conclude(HiveSession on, Manifest next) {
    if (!manifests.committedId(on, names).equals(Optional.of(next.id()))) {
      throw Code.INTERRUPTED.because(
          "Another service changed the table meanwhile, and nothing was changed by this run. Give"
              + " all instances one MySQL ledger, then retry.");
    }
    show(on, next);
  }

  /**
   * Points the view of SQL users at a commit, and at any that has overtaken it while that stalled.
   */
  void show(HiveSession on, Manifest manifest) {
    long start = System.nanoTime();
    on.execute("ALTER VIEW " + names.commit() + " AS " + Manifests.commitQuery(names, manifest));
    if (System.nanoTime() - start > STALL.toNanos()) {
      manifests
          .committed(on, names)
          .filter(current -> !current.id().equals(manifest.id()))
          .ifPresent(current -> show(on, current));
    }
  }
}
