package dev.plait.integration.cluster;

import dev.plait.runtime.OutcomeUnknownException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;

/** The calls that clients made, and what they saw. Thread-safe. */
final class History {
    /** @param result null if the caller never learned whether the call took effect */
    record Event(String object, String method, List<Long> args, List<Long> result, long begin, long end) {
        String json() {
            return "{\"object\": \"%s\", \"method\": \"%s\", \"args\": %s, \"result\": %s, \"begin\": %s, \"end\": %s}"
                    .formatted(object, method, args, result, begin, end);
        }

        Event withResult(List<Long> other) {
            return new Event(object, method, args, other, begin, end);
        }
    }

    private final long origin = System.nanoTime();
    private final Queue<Event> events = new ConcurrentLinkedQueue<>();

    /** A call that fails for sure is left out, so the checker objects if it took effect after all. */
    void record(String object, String method, List<Long> args, Supplier<List<Long>> call) {
        long begin = System.nanoTime() - origin;
        try {
            List<Long> result = call.get();
            events.add(new Event(object, method, args, result, begin, System.nanoTime() - origin));
        } catch (OutcomeUnknownException e) {
            events.add(new Event(object, method, args, null, begin, 0));
            throw e;
        }
    }

    List<Event> events() {
        return List.copyOf(events);
    }
}
