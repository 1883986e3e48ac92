package dev.plait.runtime.internal.view;

import dev.plait.runtime.internal.object.Counters;
import java.lang.ref.SoftReference;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import lombok.RequiredArgsConstructor;

/**
 * Keeps views alive, and their estimated heap within a limit, by unloading those that have not been used for longest (the
 * clock algorithm). The estimates can be low, so the references are soft. Thread-safe.
 */
@RequiredArgsConstructor
final class Budget {
    private final long limitBytes;
    private final Counters counters;
    private final Set<Ticket> ring = new LinkedHashSet<>();
    private volatile long usedBytes;

    static final class Ticket extends SoftReference<ObjectView> {
        private volatile long bytes;

        /** Races only blur the order of eviction. */
        private boolean used;

        Ticket(ObjectView view) {
            super(view);
        }

        void touch() {
            if (!used) {
                used = true;
            }
        }
    }

    /** Whether what is decoded from now on should leave its large bytes in the log. */
    boolean isTight() {
        return usedBytes > limitBytes / 4;
    }

    /** Whether every estimate could grow by half before the budget is tight. */
    boolean isRoomy() {
        return usedBytes < limitBytes / 6;
    }

    /** Sets a view's size, and unloads others to make room. One that is larger than the limit stays until another grows. */
    void charge(Ticket ticket, long bytes) {
        ticket.touch();
        if (Math.abs(bytes - ticket.bytes) <= ticket.bytes / 16) {
            return;
        }
        synchronized (this) {
            ring.add(ticket);
            usedBytes += bytes - ticket.bytes;
            ticket.bytes = bytes;
            for (int steps = 2 * ring.size(); usedBytes > limitBytes && steps > 0; steps--) {
                sweep(ticket);
            }
        }
    }

    private synchronized void sweep(Ticket spared) {
        Ticket oldest = ring.iterator().next();
        ring.remove(oldest);
        ObjectView view = oldest.get();
        if (view != null && (oldest == spared || oldest.used || !view.unloadUnlessBusy())) {
            oldest.used = false;
            ring.add(oldest);
        } else {
            usedBytes -= oldest.bytes;
            oldest.bytes = 0;
            counters.evictions.increment();
        }
    }

    synchronized List<ObjectView> views() {
        return ring.stream().map(Ticket::get).filter(Objects::nonNull).toList();
    }

    synchronized void retain(Predicate<ObjectView> wanted) {
        for (Iterator<Ticket> tickets = ring.iterator(); tickets.hasNext(); ) {
            Ticket ticket = tickets.next();
            ObjectView view = ticket.get();
            if (view != null && !wanted.test(view)) {
                tickets.remove();
                usedBytes -= ticket.bytes;
                ticket.bytes = 0;
            }
        }
    }

    synchronized void clear() {
        ring.clear();
    }
}
