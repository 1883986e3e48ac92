package dev.plait.simulator;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** Everything that the clients did and saw, in real-time order. */
final class History {
    final List<Operation> operations = new ArrayList<>();
    /** The furthest that anybody asked to trim each stream. */
    final Map<String, Long> trims = new TreeMap<>();
    /** Every trim that was asked for. */
    final List<CompletableFuture<?>> trimCalls = new ArrayList<>();
    /** The commit time that was seen at each address. */
    final NavigableMap<Long, Long> commitTimes = new TreeMap<>();

    private long clock;
    private int pending;

    Operation begin(int client) {
        Operation operation = new Operation(client, ++clock);
        operation.value = clock;
        operations.add(operation);
        pending++;
        return operation;
    }

    void end(Operation operation, Operation.Fate fate) {
        operation.fate = fate;
        operation.ended = ++clock;
        pending--;
    }

    int pending() {
        return pending;
    }

    long commits() {
        return operations.stream()
                .filter(op -> op.fate == Operation.Fate.DONE && !op.appends.isEmpty())
                .count();
    }
}
