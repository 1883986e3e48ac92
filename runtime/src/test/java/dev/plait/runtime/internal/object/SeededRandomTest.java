package dev.plait.runtime.internal.object;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SeededRandomTest {
    private final Random random = new SeededRandom(1);

    /** Clients on different JDKs replay the same calls. JDK 17 and 25 disagree on the narrow and the widest ranges. */
    @Test
    void numbersAreTheSameOnEveryJdk() {
        long digest = 0;
        for (int i = 0; i < 20_000; i++) {
            List<Object> drawn = List.of(
                    random.nextBoolean(),
                    random.nextInt(1000),
                    random.nextInt(-3, 1000),
                    random.nextLong(1000),
                    random.nextFloat(7),
                    random.nextFloat(-1001, -1000),
                    random.nextDouble(7),
                    random.nextDouble(-Double.MAX_VALUE, Double.MAX_VALUE),
                    random.nextGaussian(1, 2),
                    random.nextExponential(),
                    random.ints(2).sum(),
                    random.longs(2).sum(),
                    random.doubles(1).sum(),
                    random.ints(0, 100).limit(2).sum(),
                    random.longs(0, 100).limit(2).sum(),
                    random.doubles(0, 100).limit(1).sum());
            digest = 31 * digest + drawn.hashCode();
        }
        assertThat(digest).isEqualTo(6941171393146221692L);
    }

    @Test
    void rangesAreCoveredAndNeverLeft() {
        assertThat(random.ints(1000, -2, 3).distinct()).containsExactlyInAnyOrder(-2, -1, 0, 1, 2);
        assertThat(random.nextInt(5, 6)).isEqualTo(5);
        assertThat(random.longs(100, Long.MIN_VALUE, Long.MAX_VALUE))
                .anyMatch(value -> value < 0)
                .anyMatch(value -> value > 0);
        assertThat(random.doubles(100, -1, Math.nextUp(-1.0))).containsOnly(-1.0);
        for (int i = 0; i < 100; i++) {
            assertThat(random.nextFloat(-1, Math.nextUp(-1f))).isEqualTo(-1f);
        }
        assertThatIllegalArgumentException().isThrownBy(() -> random.nextLong(0));
        assertThatIllegalArgumentException().isThrownBy(() -> random.nextDouble(Double.NaN));
    }
}
