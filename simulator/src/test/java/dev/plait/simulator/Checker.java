package dev.plait.simulator;

import dev.plait.simulator.Operation.Fate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.PriorityQueue;
import java.util.TreeMap;

/**
 * Judges a history of list appends against the lists as they were in the end.
 *
 * <p>The addresses claim an order for the writes, so there is nothing to search for. The history is strictly serializable
 * if each operation can be put into that order at a point where it reads what it read, and not before any operation that
 * ended before it began.
 */
final class Checker {
    private final History history;
    private final Map<Long, Operation> writers = new HashMap<>();
    /** Each stream's numbers by address. For a trimmed stream it lacks the trimmed ones that nobody was told of. */
    private final Map<String, NavigableMap<Long, Long>> lists = new HashMap<>();

    private final Map<Long, Long> addressOfValue = new HashMap<>();

    private Checker(History history) {
        this.history = history;
    }

    /** Takes what each stream finally holds, by address. */
    static void check(History history, Map<String, NavigableMap<Long, Long>> found) {
        Checker checker = new Checker(history);
        history.operations.forEach(op -> checker.writers.put(op.value, op));
        checker.checkExactlyOnce(found);
        checker.checkOrder();
        checker.checkCommitTimes();
    }

    private void checkExactlyOnce(Map<String, NavigableMap<Long, Long>> found) {
        found.forEach((stream, list) -> list.forEach((address, value) -> {
            Operation writer = writers.get(value);
            if (writer == null || writer.fate == Fate.FAILED || !writer.appends.contains(stream)) {
                throw new Violation(
                        stream + " holds " + value + " at " + address + ", which must not be there: " + writer);
            }
            place(writer, address);
        }));
        Map<Long, Operation> byAddress = new HashMap<>();
        for (Operation op : history.operations) {
            if (op.fate == Fate.DONE && !op.appends.isEmpty()) {
                place(op, op.address);
            }
            if (op.settledAt > 0) {
                place(op, op.settledAt);
            }
            Long address = addressOfValue.get(op.value);
            if (address != null && op.settledAt == 0) {
                throw new Violation("The token of " + op + " said that it never happened, and it is at " + address);
            }
            if (address != null && byAddress.put(address, op) != null) {
                throw new Violation("Lost write: address " + address + " was given to " + op + " and to another");
            }
            for (String stream : address == null ? List.<String>of() : op.appends) {
                if (!found.get(stream).containsKey(address) && address > history.trims.getOrDefault(stream, 0L)) {
                    throw new Violation("Lost write: " + stream + " lacks " + op);
                }
                lists.computeIfAbsent(stream, name -> new TreeMap<>()).put(address, op.value);
            }
        }
    }

    private void place(Operation writer, long address) {
        Long other = addressOfValue.put(writer.value, address);
        if (other != null && other != address) {
            throw new Violation("Doubled write: " + writer + " is at " + other + " and at " + address);
        }
    }

    private void checkOrder() {
        record Ending(long at, long point) {}
        PriorityQueue<Ending> endings = new PriorityQueue<>(Comparator.comparingLong(Ending::at));
        Map<Integer, Long> lastBlindWrite = new HashMap<>();
        long frontier = 0;
        for (Operation op : history.operations) {
            while (!endings.isEmpty() && endings.peek().at < op.began) {
                frontier = Math.max(frontier, endings.remove().point);
            }
            Long written = addressOfValue.get(op.value);
            if (written == null && op.fate != Fate.DONE) {
                continue;
            }
            long point =
                    written != null ? written - 1 : op.address >= 0 ? op.address : Math.max(frontier, newestRead(op));
            if (point < frontier) {
                throw new Violation(
                        "Stale read or misplaced write: " + op + " began after address " + frontier + " was known");
            }
            op.reads.forEach(read -> checkRead(op, read, read.through() >= 0 ? read.through() : point));
            if (written != null && op.reads.isEmpty() && op.fate == Fate.DONE) {
                Long before = lastBlindWrite.put(op.client, written);
                if (before != null && before > written) {
                    throw new Violation(op + " overtook its client's write at " + before);
                }
            }
            if (op.fate == Fate.DONE) {
                endings.add(new Ending(op.ended, written != null ? written : point));
            }
        }
    }

    private long newestRead(Operation op) {
        return op.reads.stream()
                .flatMap(read -> read.values().stream())
                .mapToLong(value -> addressOfValue.getOrDefault(value, 0L))
                .max()
                .orElse(0);
    }

    private void checkRead(Operation op, Operation.Read read, long point) {
        NavigableMap<Long, Long> list = lists.getOrDefault(read.stream(), Collections.emptyNavigableMap());
        List<Long> expected = read.after() >= point
                ? List.of()
                : List.copyOf(list.subMap(read.after(), false, point, true).values());
        List<Long> seen = new ArrayList<>(read.values());
        if (history.trims.containsKey(read.stream())) {
            seen.removeIf(value -> !addressOfValue.containsKey(value) && writers.get(value).fate == Fate.UNKNOWN);
        }
        if (!seen.equals(expected)) {
            throw new Violation("Stale or wrong read: " + op + " should have read " + expected + " from "
                    + read.stream() + " at " + point);
        }
    }

    private void checkCommitTimes() {
        long previous = 0;
        for (Map.Entry<Long, Long> entry : history.commitTimes.entrySet()) {
            if (entry.getValue() < previous) {
                throw new Violation("The commit time goes back at address " + entry.getKey());
            }
            previous = entry.getValue();
        }
    }
}
