package dev.plait.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class SeedsTest {
    private static final int SEEDS = Integer.getInteger("plait.seeds", 1000);

    @Test
    @Timeout(value = 15, unit = TimeUnit.MINUTES)
    void fixedSeedsPassAndMeetEveryFault() {
        Tally tally = new Tally();
        for (long seed = 0; seed < SEEDS; seed++) {
            try {
                tally.add(Simulation.run(seed));
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError("To see it happen: bin/plait-sim --seeds 1 --from " + seed + " --trace", e);
            }
        }
        assertThat(tally.seedsWith).containsOnlyKeys(Fault.values());
        assertThat(tally.feats).containsOnlyKeys(Feat.values());
        assertThat(tally.sizes).containsExactly(1, 2, 3, 4, 5, 6, 7);
        assertThat(tally.commitsEach()).isGreaterThan(200);
        assertThat(tally.epochChangesEach()).isGreaterThan(2);
    }

    @Test
    void sameSeedGivesTheSameTrace() {
        List<Simulation.Result> first =
                LongStream.range(0, 10).mapToObj(Simulation::run).toList();
        assertThat(LongStream.range(0, 10).mapToObj(Simulation::run)).containsExactlyElementsOf(first);
        assertThat(first.stream().map(Simulation.Result::digest)).doesNotHaveDuplicates();
    }
}
