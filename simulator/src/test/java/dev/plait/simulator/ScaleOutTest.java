package dev.plait.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ScaleOutTest {
    @Test
    void theModelChargesForSystemCallsAndSyncs() {
        long send = Timeline.MILLISECOND / 2;
        long sync = 10 * Timeline.MILLISECOND;
        ScaleOut.Result result = new ScaleOut(4, true, new Core.Costs(send, 0, sync)).run(6000);

        assertThat(result.medianMillis()).isGreaterThan(sync / 2e6);
        assertThat(result.sequencerBusy()).isGreaterThan(result.marksPerCommit() * result.peak() / 1e9);
        assertThat(result.otherBusy()).isPositive();
    }
}
