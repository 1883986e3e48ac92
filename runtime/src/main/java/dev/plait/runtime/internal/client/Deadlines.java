package dev.plait.runtime.internal.client;

import dev.plait.protocol.internal.seam.Loop;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import lombok.RequiredArgsConstructor;

/**
 * Ends requests at their deadlines. Nearly all finish long before, so there is one timer, for the earliest deadline
 * there has been, and the requests are looked through only when it fires. Owned by the client's loop.
 */
@RequiredArgsConstructor
final class Deadlines {
    private static final long GRAIN_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    /** A timer cannot be cancelled, so one that an earlier deadline replaces must not stay for long. */
    private static final long MAX_DELAY_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final Loop loop;
    private final Consumer<Request<?>> expire;
    private final Runnable afterExpiry;
    private final Set<Request<?>> open = new LinkedHashSet<>();
    private boolean armed;
    private long armedFor;

    void watch(Request<?> request) {
        request.join(open);
        arm(request.deadline);
    }

    void shorten(Request<?> request, long nanosFromNow) {
        long deadline = loop.nanos() + nanosFromNow;
        if (deadline - request.deadline < 0) {
            request.deadline = deadline;
            arm(deadline);
        }
    }

    int size() {
        return open.size();
    }

    List<Request<?>> open() {
        return List.copyOf(open);
    }

    private void arm(long wanted) {
        long latest = loop.nanos() + MAX_DELAY_NANOS;
        long deadline = wanted - latest < 0 ? wanted : latest;
        if (armed && armedFor - deadline <= 0) {
            return;
        }
        armed = true;
        armedFor = deadline;
        loop.schedule(Math.max(GRAIN_NANOS, deadline - loop.nanos()), () -> {
            if (armed && armedFor == deadline) {
                sweep();
            }
        });
    }

    private void sweep() {
        armed = false;
        long now = loop.nanos();
        boolean expired = false;
        for (Request<?> request : open()) {
            if (request.deadline - now <= 0) {
                expire.accept(request);
                expired = true;
            } else {
                arm(request.deadline);
            }
        }
        if (expired) {
            afterExpiry.run();
        }
    }
}
