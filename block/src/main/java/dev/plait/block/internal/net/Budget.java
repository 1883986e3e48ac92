package dev.plait.block.internal.net;

import java.util.concurrent.atomic.AtomicLong;

/** The bytes of the requests that a gateway's connections have begun and not yet answered. */
public final class Budget {
    private final long limit = Runtime.getRuntime().maxMemory() / 4;
    private final AtomicLong used = new AtomicLong();

    boolean isSpent() {
        return used.get() >= limit;
    }

    void add(long bytes) {
        used.addAndGet(bytes);
    }
}
