package dev.plait.server.internal.host;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The objects that have grown most since their last checkpoint, none of which can be trimmed. It counts what this process has
 * seen. One thread tells it, and any may ask.
 */
public final class Backlog {
    private static final int MAX_OBJECTS = 8192;
    private static final int SHOWN = 10;

    /** A collection's leaf that is checkpointed as usual seldom has more, even while it is busy. */
    private static final long LEAST_SHOWN_BYTES = 6 << 20;

    private final Map<String, Long> bytesByObject = new LinkedHashMap<>();

    synchronized void onGrown(String object, long bytes) {
        bytesByObject.merge(object, bytes, Long::sum);
        if (bytesByObject.size() > MAX_OBJECTS) {
            bytesByObject.keySet().retainAll(largest(MAX_OBJECTS / 2, 0).keySet());
        }
    }

    synchronized void onBase(String object) {
        bytesByObject.remove(object);
    }

    /** The largest first. */
    public synchronized Map<String, Long> largest() {
        return largest(SHOWN, LEAST_SHOWN_BYTES);
    }

    private Map<String, Long> largest(int count, long leastBytes) {
        Map<String, Long> largest = new LinkedHashMap<>();
        bytesByObject.entrySet().stream()
                .filter(one -> one.getValue() >= leastBytes)
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .limit(count)
                .forEach(one -> largest.put(one.getKey(), one.getValue()));
        return largest;
    }
}
