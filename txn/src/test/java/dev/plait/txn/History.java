package dev.plait.txn;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Looks for a cycle among committed transactions: write-read, write-write and read-write dependencies, and real time.
 * A version is named by its writer, and every write follows a read of its key, which gives the order of versions.
 */
final class History {
    static final int INITIAL = -1;

    /** Stands for the version of a key that was deleted, whoever did it. A key is deleted once at most. */
    static final int DELETED = -2;

    record Version(int key, int writer) {}

    /** The clock is a counter that all threads share. */
    record Committed(int id, int begin, int end, Set<Version> reads, Set<Version> replaced, Set<Integer> deleted) {}

    private final Map<Integer, List<Integer>> edges = new HashMap<>();
    private final Map<Integer, Integer> incoming = new HashMap<>();

    /** What is wrong, or null. */
    static String anomaly(Collection<Committed> all) {
        return new History().check(all);
    }

    private String check(Collection<Committed> all) {
        Map<Version, Integer> replacers = new HashMap<>();
        Map<Integer, Integer> deleters = new HashMap<>();
        Set<Version> written = new HashSet<>();
        for (Committed tx : all) {
            tx.deleted.forEach(key -> deleters.put(key, tx.id));
            for (Version old : tx.replaced) {
                written.add(new Version(old.key, tx.id));
                if (replacers.put(old, tx.id) != null) {
                    return "lost update of " + old;
                }
            }
        }
        int ticks = all.stream().mapToInt(Committed::end).max().orElse(0);
        IntStream.range(0, ticks).forEach(tick -> edge(moment(tick), moment(tick + 1)));
        for (Committed tx : all) {
            edge(moment(tx.begin), tx.id);
            edge(tx.id, moment(tx.end));
            for (Version read : tx.reads) {
                int writer = read.writer == DELETED ? deleters.getOrDefault(read.key, DELETED) : read.writer;
                if (writer != INITIAL) {
                    if (!written.contains(new Version(read.key, writer))) {
                        return "read of " + read + ", which nobody committed";
                    }
                    edge(writer, tx.id);
                }
                edge(tx.id, replacers.getOrDefault(read, tx.id));
            }
        }
        Deque<Integer> free = new ArrayDeque<>(List.of(moment(0)));
        while (!free.isEmpty()) {
            for (int next : edges.getOrDefault(free.pop(), List.of())) {
                if (incoming.computeIfPresent(next, (node, count) -> count == 1 ? null : count - 1) == null) {
                    free.push(next);
                }
            }
        }
        return incoming.isEmpty() ? null : "cycle";
    }

    private static int moment(int tick) {
        return -10 - tick;
    }

    private void edge(int from, int to) {
        if (from != to) {
            edges.computeIfAbsent(from, node -> new ArrayList<>()).add(to);
            incoming.merge(to, 1, Integer::sum);
        }
    }
}
