package dev.plait.protocol.internal.entry;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * What the sequencer knows of a read or a write: hashes of a stream's name and of a key within it. A collision costs
 * a needless retry, never a missed conflict. The hash is part of the protocol, since all clients must agree on it.
 */
public record KeyHash(long stream, long key) {
    /** As {@code key}: every key of the stream. */
    public static final long WHOLE = 0;

    public static KeyHash whole(String stream) {
        return new KeyHash(hashStream(stream), WHOLE);
    }

    public boolean overlaps(KeyHash other) {
        return stream == other.stream && (key == other.key || key == WHOLE || other.key == WHOLE);
    }

    public static long hashStream(String name) {
        return hashKey(name.getBytes(UTF_8));
    }

    /** FNV-1a with a final mix; never {@link #WHOLE}. */
    public static long hashKey(byte[] bytes) {
        long hash = 0xcbf29ce484222325L;
        for (byte b : bytes) {
            hash = (hash ^ (b & 0xff)) * 0x100000001b3L;
        }
        hash = mix(hash);
        return hash == WHOLE ? 1 : hash;
    }

    /** Spreads every bit of the input over the whole result (the SplitMix64 finalizer). */
    public static long mix(long value) {
        value = (value ^ (value >>> 30)) * 0xbf58476d1ce4e5b9L;
        value = (value ^ (value >>> 27)) * 0x94d049bb133111ebL;
        return value ^ (value >>> 31);
    }
}
