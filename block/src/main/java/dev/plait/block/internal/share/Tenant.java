package dev.plait.block.internal.share;

import dev.plait.block.Share;
import dev.plait.block.internal.store.Request;
import java.util.ArrayDeque;
import java.util.function.Consumer;

/** A volume's queue in a {@link Scheduler}. */
public final class Tenant {
    /** Any thread may set it. */
    public volatile Share share = Share.DEFAULT;

    final ArrayDeque<Job> queue = new ArrayDeque<>();

    /** When its reservation covers the next request, and when its limit allows it. */
    long reservedAt = Long.MIN_VALUE;

    long allowedAt = Long.MIN_VALUE;
    long deficit;
    int running;

    record Job(Request request, int cost, Consumer<Request> target) {}
}
