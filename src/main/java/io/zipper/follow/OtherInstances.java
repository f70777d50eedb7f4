package io.zipper.follow;

import static java.util.stream.Collectors.toMap;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.run.Notes;
import io.zipper.run.Run;
import io.zipper.table.TableName;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.springframework.stereotype.Component;

/** How the instances that do not follow reach the one that does, which is through the ledger. */
@Component
class OtherInstances {

  private static final String ALL = "all";

  private final Notes notes;
  private final Clock clock;
  private final Set<String> serving = ConcurrentHashMap.newKeySet();
  private volatile Shared known = new Shared(Instant.EPOCH, Map.of());

  /** Asks for tables to be read again and, with {@code syncs}, to be synced. */
  record Request(List<TableName> tables, boolean syncs, Set<Code> lifted) {}

  /** The tables that did not get there. */
  record Answer(Map<String, Run.Failure> failures) {
    static Answer of(Map<TableName, Problem> problems) {
      return new Answer(
          problems.entrySet().stream()
              .collect(
                  toMap(
                      table -> table.getKey().value(),
                      table ->
                          new Run.Failure(table.getValue().code(), table.getValue().detail()))));
    }

    Map<TableName, Problem> problems() {
      return failures.entrySet().stream()
          .collect(
              toMap(
                  table -> new TableName(table.getKey()),
                  table -> table.getValue().code().because(table.getValue().detail())));
    }
  }

  record Shared(Instant at, Map<String, FollowStatus> tables) {}

  OtherInstances(Notes notes, Clock clock) {
    this.notes = notes;
    this.clock = clock;
  }

  /**
   * Returns the name under which the answer will come. It stays until it is answered, whichever
   * instance does.
   */
  String send(Request request) {
    String id = UUID.randomUUID().toString();
    notes.put(Notes.Kind.REQUEST, id, request);
    return id;
  }

  Optional<Answer> takeAnswer(String id) {
    Optional<Answer> answer = notes.find(Notes.Kind.ANSWER, id, Answer.class);
    answer.ifPresent(_ -> notes.remove(Notes.Kind.ANSWER, id));
    return answer;
  }

  /** Begins to serve each request that is new. */
  void serve(Function<Request, CompletableFuture<Map<TableName, Problem>>> work) {
    for (String id : notes.names(Notes.Kind.REQUEST)) {
      Optional<Request> request = notes.find(Notes.Kind.REQUEST, id, Request.class);
      if (request.isPresent() && !serving.contains(id)) {
        CompletableFuture<Map<TableName, Problem>> done = work.apply(request.get());
        serving.add(id);
        var _ =
            done.thenAccept(
                    problems -> {
                      if (request.get().syncs()) {
                        notes.put(Notes.Kind.ANSWER, id, Answer.of(problems));
                      }
                      notes.remove(Notes.Kind.REQUEST, id);
                    })
                .whenComplete((_, _) -> serving.remove(id));
      }
    }
  }

  void share(Map<String, FollowStatus> tables) {
    notes.put(Notes.Kind.STATUS, ALL, new Shared(clock.instant(), tables));
  }

  /** If the following instance has fallen silent, the lag goes on growing. */
  Optional<FollowStatus> status(TableName table) {
    return Optional.ofNullable(known.tables().get(table.value()))
        .map(status ->
            new FollowStatus(
                status.state(),
                status.lagSeconds()
                    + Math.max(0, Duration.between(known.at(), clock.instant()).toSeconds()),
                status.position(),
                status.error()));
  }

  void readStatus() {
    known = notes.find(Notes.Kind.STATUS, ALL, Shared.class).orElse(known);
  }
}
