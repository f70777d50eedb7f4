package io.zipper.source.log.mysql;

import com.github.shyiko.mysql.binlog.GtidSet;
import com.github.shyiko.mysql.binlog.MariadbGtidSet;
import com.github.shyiko.mysql.binlog.MariadbGtidSet.MariaGtid;
import java.util.stream.Stream;

/** Sets of global transaction ids, by which a position is found again on another server. */
final class Gtids {
  private Gtids() {}

  static GtidSet parse(String gtids, boolean isMariaDb) {
    return isMariaDb ? new MariadbGtidSet(gtids) : new GtidSet(gtids);
  }

  /** False if either server has none, or they are of different kinds. */
  static boolean contain(String gtids, String others) {
    boolean isMariaDb = MariadbGtidSet.isMariaGtidSet(gtids);
    if (gtids.isEmpty() || others.isEmpty() || isMariaDb != MariadbGtidSet.isMariaGtidSet(others)) {
      return false;
    }
    if (!isMariaDb) {
      return new GtidSet(others).isContainedWithin(new GtidSet(gtids));
    }
    // The connector's own test fails once another server has written to a domain.
    return ofMariaDb(others)
        .allMatch(other ->
            ofMariaDb(gtids)
                .anyMatch(own ->
                    own.getDomainId() == other.getDomainId()
                        && own.getSequence() >= other.getSequence()));
  }

  private static Stream<MariaGtid> ofMariaDb(String gtids) {
    return Stream.of(gtids.split(",", -1)).map(MariaGtid::parse);
  }
}
