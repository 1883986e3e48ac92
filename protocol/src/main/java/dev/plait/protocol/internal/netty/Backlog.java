package dev.plait.protocol.internal.netty;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.Map;
import lombok.extern.slf4j.Slf4j;

/**
 * Bounds the bytes that all of a loop's connections have written and their peers have not taken. Each connection has a
 * bound of its own, but enough of them together would exhaust direct memory, which is by default as large as the heap.
 * Making everyone wait would let a few peers that never read stop the rest, so the one that has gone longest without
 * taking anything is dropped. Owned by the loop.
 */
@Slf4j
final class Backlog {
    private final long limitBytes = Runtime.getRuntime().maxMemory() / 4;

    /** Longest without progress first. */
    private final Map<NettyLink, Long> bytesByLink = new LinkedHashMap<>();

    private long totalBytes;

    void add(NettyLink link, long bytes) {
        bytesByLink.merge(link, bytes, Long::sum);
        totalBytes += bytes;
        while (totalBytes > limitBytes && bytesByLink.size() > 1) {
            NettyLink slowest = bytesByLink.keySet().iterator().next();
            totalBytes -= requireNonNull(bytesByLink.remove(slowest));
            log.warn("Dropped the slowest connection, since unread replies took more than {} bytes", limitBytes);
            slowest.shed();
        }
    }

    void remove(NettyLink link, long bytes) {
        Long before = bytesByLink.remove(link);
        if (before != null) {
            totalBytes -= bytes;
            if (before > bytes) {
                bytesByLink.put(link, before - bytes);
            }
        }
    }
}
