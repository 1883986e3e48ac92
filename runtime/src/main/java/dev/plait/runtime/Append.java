package dev.plait.runtime;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * An entry to append to the {@link Log}, atomically. It is not thread-safe.
 *
 * <pre>{@code
 * log.append(Append.to("orders", order).and("audit", note).ifUnchanged("orders", tail));
 * }</pre>
 */
public final class Append {
    private final Map<String, byte[]> parts = new LinkedHashMap<>();
    private final Map<String, Long> conditions = new LinkedHashMap<>();

    private Append() {}

    /** Begins an entry with its data for one stream. */
    public static Append to(String stream, byte[] data) {
        return new Append().and(stream, data);
    }

    /** Adds data for another stream. */
    public Append and(String stream, byte[] data) {
        if (parts.putIfAbsent(requireNonNull(stream, "stream"), requireNonNull(data, "data")) != null) {
            throw new PlaitException(
                    "The entry already has data for stream '" + stream + "'. Join the two, or append two entries.");
        }
        return this;
    }

    /**
     * Makes the entry conditional on a stream, its own or another, having no entry after an address. That is usually
     * the stream's {@link Log#tail}; 0 asks for a stream that never had an entry.
     */
    public Append ifUnchanged(String stream, long since) {
        conditions.merge(requireNonNull(stream, "stream"), since, Math::min);
        return this;
    }

    /** The data, by stream. */
    public Map<String, byte[]> parts() {
        return Collections.unmodifiableMap(parts);
    }

    /** The addresses given to {@link #ifUnchanged}, by stream. */
    public Map<String, Long> conditions() {
        return Collections.unmodifiableMap(conditions);
    }
}
