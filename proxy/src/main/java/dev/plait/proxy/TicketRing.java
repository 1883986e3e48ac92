package dev.plait.proxy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * A fleet's ticket keys, sealed: the current one, the next, and the two before. A key is handed out a whole period before
 * it seals anything, so a proxy that hears of a rotation late still opens the others' tickets.
 */
record TicketRing(long rotatedMillis, List<String> sealedKeys) {
    private static final String CONTEXT = "ticket key";
    private static final int KEYS = 4;

    static TicketRing first(FleetSecret secret) {
        return new TicketRing(System.currentTimeMillis(), List.of(newKey(secret), newKey(secret)));
    }

    TicketRing rotated(FleetSecret secret) {
        List<String> keys = new ArrayList<>(sealedKeys);
        keys.add(0, keys.remove(1));
        keys.add(1, newKey(secret));
        return new TicketRing(
                System.currentTimeMillis(), keys.stream().limit(KEYS).toList());
    }

    /** The first user of a secret makes the ring, so this is also what tells a wrong secret. */
    List<TicketKey> open(FleetSecret secret) {
        return sealedKeys.stream()
                .map(key -> TicketKey.of(secret.open(key, CONTEXT).orElseThrow(FleetSecret::wrong)))
                .toList();
    }

    /** At most a period, whatever the clock of the proxy that last rotated it. */
    long nanosUntilDue(Duration period) {
        long ageNanos = TimeUnit.MILLISECONDS.toNanos(Math.max(0, System.currentTimeMillis() - rotatedMillis));
        return Math.max(0, period.toNanos() - ageNanos);
    }

    private static String newKey(FleetSecret secret) {
        return secret.seal(TicketKey.random().bytes(), CONTEXT);
    }
}
