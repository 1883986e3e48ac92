package dev.plait.testkit;

import static java.util.Objects.requireNonNull;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.concurrent.atomic.AtomicReference;

/**
 * A clock that stands still until a test moves it. Given to a client, it is the source of {@code CallContext.now()}.
 * Timeouts and leases do not follow it. Thread-safe.
 */
public final class TestClock extends Clock {
    private final AtomicReference<Instant> now;
    private final ZoneId zone;

    /** Starts at this time, in UTC. */
    public TestClock(Instant start) {
        this(new AtomicReference<>(requireNonNull(start, "start")), ZoneOffset.UTC);
    }

    private TestClock(AtomicReference<Instant> now, ZoneId zone) {
        this.now = now;
        this.zone = zone;
    }

    public void set(Instant time) {
        now.set(requireNonNull(time, "time"));
    }

    public void advance(Duration amount) {
        now.updateAndGet(time -> time.plus(amount));
    }

    @Override
    public Instant instant() {
        return requireNonNull(now.get());
    }

    @Override
    public ZoneId getZone() {
        return zone;
    }

    /** The result moves with this clock. */
    @Override
    public Clock withZone(ZoneId zone) {
        return new TestClock(now, requireNonNull(zone, "zone"));
    }
}
