package dev.plait.protocol.internal.thread;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LingeringTest {
    private final Lingering lingering = new Lingering();

    private long waitsThatLooked(boolean workComes) {
        return IntStream.range(0, 1000)
                .filter(wait -> {
                    boolean[] looked = {false};
                    boolean found = lingering.awaitBriefly(() -> (looked[0] = true) && workComes);
                    assertThat(found).isEqualTo(looked[0] && workComes);
                    return looked[0];
                })
                .count();
    }

    @Test
    void itStopsLookingWhileNothingComesAndBeginsAgain() {
        // A new thread rests for its first 32 waits.
        assertThat(waitsThatLooked(true)).isEqualTo(1000 - 32);
        assertThat(waitsThatLooked(false)).isBetween(1L, 60L);
        assertThat(waitsThatLooked(true)).isGreaterThan(700);
    }
}
