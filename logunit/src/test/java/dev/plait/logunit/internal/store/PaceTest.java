package dev.plait.logunit.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.protocol.internal.seam.SimulatedLoop;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class PaceTest {
    private static final long MILLISECOND = 1_000_000;

    private final SimulatedLoop loop = new SimulatedLoop();
    private final Pace pace = new Pace(loop);

    private long restAfterStep(Pace.Task task, int requests) {
        long start = loop.nanos();
        pace.onRequests(requests);
        loop.advance(Duration.ofMillis(100));
        return pace.restAfter(task, start) / MILLISECOND;
    }

    @Test
    void upkeepRestsOnlyWhileClientsAreBusy() {
        assertThat(restAfterStep(Pace.Task.SCRUBBING, 0)).isZero();
        assertThat(restAfterStep(Pace.Task.SCRUBBING, 1000)).isEqualTo(1900);
        assertThat(restAfterStep(Pace.Task.COPYING, 1000)).isEqualTo(100);
        assertThat(restAfterStep(Pace.Task.COPYING, 10)).isZero();
    }

    @Test
    void lessUrgentUpkeepSlowsWhileMoreUrgentRuns() {
        assertThat(restAfterStep(Pace.Task.COOLING, 0)).isZero();
        assertThat(restAfterStep(Pace.Task.COPYING, 0)).isZero();
        assertThat(restAfterStep(Pace.Task.COOLING, 0)).isEqualTo(500);
        loop.advance(Duration.ofSeconds(1));
        assertThat(restAfterStep(Pace.Task.COOLING, 0)).isZero();
    }
}
