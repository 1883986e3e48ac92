package dev.plait.cli.internal;

import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.runtime.internal.life.ObjectName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/**
 * The keys over which most transactions have lately been refused. A server sees only hashes of keys and streams, so it learns a
 * stream's name from the next write to it. Counts halve each minute, and whenever there are too many keys.
 */
final class HotKeys {
    private static final int MAX_KEYS = 1024;
    private static final int SHOWN = 10;
    private static final long HALF_LIFE_NANOS = TimeUnit.MINUTES.toNanos(1);

    /**
     * One of them.
     *
     * @param key its hash, or "*" for a whole object
     */
    record Hot(String object, String key, long conflicts) {}

    private final Map<KeyHash, Long> counts = new HashMap<>();
    private final Map<Long, String> names = new HashMap<>();
    private final Set<Long> nameless = new HashSet<>();
    private long halvedNanos = System.nanoTime();

    synchronized void onConflict(KeyHash key) {
        age();
        counts.merge(key, 1L, Long::sum);
        if (!names.containsKey(key.stream())) {
            nameless.add(key.stream());
        }
        while (counts.size() > MAX_KEYS) {
            halve();
        }
    }

    synchronized void onWrite(Proposal proposal) {
        for (int i = 0; !nameless.isEmpty() && i < proposal.writes().size(); i++) {
            String stream = proposal.writes().get(i).part().stream();
            if (nameless.remove(KeyHash.hashStream(stream))) {
                ObjectName object = ObjectName.owning(stream);
                names.put(KeyHash.hashStream(stream), object == null ? stream : object.toString());
            }
        }
    }

    /** The hottest first. */
    synchronized List<Hot> hottest() {
        age();
        return counts.entrySet().stream()
                .sorted(Map.Entry.<KeyHash, Long>comparingByValue().reversed())
                .limit(SHOWN)
                .map(one -> new Hot(
                        names.getOrDefault(one.getKey().stream(), "#" + Long.toHexString(one.getKey().stream())),
                        one.getKey().key() == KeyHash.WHOLE
                                ? "*"
                                : Long.toHexString(one.getKey().key()),
                        one.getValue()))
                .toList();
    }

    private void age() {
        for (long now = System.nanoTime(); now - halvedNanos >= HALF_LIFE_NANOS; halvedNanos += HALF_LIFE_NANOS) {
            halve();
        }
    }

    private void halve() {
        counts.replaceAll((key, count) -> count / 2);
        counts.values().removeIf(count -> count == 0);
        Set<Long> streams = counts.keySet().stream().map(KeyHash::stream).collect(Collectors.toSet());
        names.keySet().retainAll(streams);
        nameless.retainAll(streams);
    }
}
