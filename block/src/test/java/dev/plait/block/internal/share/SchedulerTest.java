package dev.plait.block.internal.share;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.plait.block.Share;
import dev.plait.block.internal.device.Status;
import dev.plait.block.internal.store.Request;
import dev.plait.block.internal.store.Simulation;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Closed loops of clients for a simulated second, on a device that could do twice its ceiling. */
class SchedulerTest {
    private static final int CEILING = 20_000;

    private final Simulation world = new Simulation(1, 0);
    private final Ceiling ceiling = new Ceiling();
    private long deviceFreeAt;

    private Scheduler scheduler(boolean fair) {
        ceiling.perSecond = CEILING;
        return new Scheduler(world, ceiling, fair);
    }

    private AtomicInteger client(Scheduler scheduler, Share share, int depth, int bytes) {
        Tenant tenant = new Tenant();
        tenant.share = share;
        AtomicInteger done = new AtomicInteger();
        for (int i = 0; i < depth; i++) {
            next(scheduler, tenant, bytes, done);
        }
        return done;
    }

    private void next(Scheduler scheduler, Tenant tenant, int bytes, AtomicInteger done) {
        Request request = new Request(Request.Kind.READ, 0, bytes);
        request.done = status -> {
            done.incrementAndGet();
            next(scheduler, tenant, bytes, done);
        };
        scheduler.submit(tenant, request, started -> {
            deviceFreeAt = Math.max(deviceFreeAt, world.nanoTime()) + 1_000_000_000 / (2 * CEILING);
            world.later(deviceFreeAt - world.nanoTime(), () -> started.done.accept(Status.OK));
        });
    }

    private void runASecond() {
        world.pass(1_000_000_000);
    }

    @Test
    void aReservationHoldsBesideAHeavierFlood() {
        Scheduler scheduler = scheduler(true);
        AtomicInteger flood = client(scheduler, new Share(0, 0, 1000), 1000, 4096);
        AtomicInteger reserved = client(scheduler, new Share(12_000, 0, 1), 32, 4096);
        runASecond();
        assertThat(reserved.get()).isGreaterThan(11_900);
        assertThat(reserved.get() + flood.get()).isCloseTo(CEILING, withinPercentage(5));
    }

    @Test
    void aReservationHoldsWhenTheCeilingIsOutOfReach() {
        Scheduler scheduler = scheduler(true);
        ceiling.perSecond = 4 * CEILING;
        AtomicInteger flood = client(scheduler, new Share(0, 0, 1000), 1000, 4096);
        AtomicInteger reserved = client(scheduler, new Share(24_000, 0, 1), 32, 4096);
        runASecond();
        assertThat(reserved.get()).isGreaterThan(23_500);
        assertThat(reserved.get() + flood.get()).isCloseTo(2 * CEILING, withinPercentage(1));
    }

    @Test
    void aReservationThatIsLittleUsedLeavesOthersTheWholeWindow() {
        Scheduler scheduler = scheduler(true);
        ceiling.perSecond = 4 * CEILING;
        client(scheduler, new Share(100_000, 0, 1), 4, 4096);
        runASecond();
        Tenant other = new Tenant();
        AtomicInteger started = new AtomicInteger();
        for (int i = 0; i < Scheduler.WINDOW; i++) {
            scheduler.submit(other, new Request(Request.Kind.READ, 0, 4096), request -> started.incrementAndGet());
        }
        runASecond();
        assertThat(started.get()).isEqualTo(Scheduler.WINDOW);
    }

    @Test
    void withoutIsolationTheFloodWins() {
        Scheduler scheduler = scheduler(false);
        client(scheduler, Share.DEFAULT, 1000, 4096);
        AtomicInteger reserved = client(scheduler, new Share(12_000, 0, 1), 32, 4096);
        runASecond();
        assertThat(reserved.get()).isBetween(1, 1000);
    }

    @Test
    void weightsDivideTheCeilingWithinALoopAndBetweenLoops() {
        Scheduler one = scheduler(true);
        AtomicInteger light = client(one, new Share(0, 0, 10), 500, 4096);
        AtomicInteger large = client(one, new Share(0, 0, 30), 500, 128 << 10);
        AtomicInteger heavy = client(scheduler(true), new Share(0, 0, 60), 500, 4096);
        runASecond();
        assertThat(light.get()).isCloseTo(2000, withinPercentage(10));
        assertThat(large.get()).isCloseTo(6000 / 4, withinPercentage(10));
        assertThat(heavy.get()).isCloseTo(12_000, withinPercentage(10));
    }

    @Test
    void aLimitHoldsAndLeavesTheRestToOthers() {
        Scheduler scheduler = scheduler(true);
        AtomicInteger limited = client(scheduler, new Share(500, 1000, 1000), 100, 4096);
        AtomicInteger other = client(scheduler, Share.DEFAULT, 100, 4096);
        runASecond();
        assertThat(limited.get()).isCloseTo(1000, withinPercentage(5));
        assertThat(other.get()).isCloseTo(19_000, withinPercentage(5));
    }

    @Test
    void aVolumeWhoseRequestsAreHeldStopsNoOther() {
        Scheduler scheduler = scheduler(true);
        Tenant held = new Tenant();
        AtomicInteger started = new AtomicInteger();
        for (int i = 0; i < 2 * Scheduler.WINDOW; i++) {
            scheduler.submit(held, new Request(Request.Kind.WRITE, 0, 4096), request -> started.incrementAndGet());
        }
        AtomicInteger other = client(scheduler, Share.DEFAULT, 8, 4096);
        runASecond();
        assertThat(started.get()).isEqualTo(Scheduler.WINDOW);
        assertThat(other.get()).isGreaterThan(CEILING / 2);
    }

    @Test
    void aVolumeThatIsAloneHasTheWholeDevice() {
        AtomicInteger alone = client(scheduler(true), Share.DEFAULT, 100, 4096);
        runASecond();
        assertThat(alone.get()).isCloseTo(2 * CEILING, withinPercentage(1));
    }
}
