package dev.plait.server.internal.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.runtime.internal.client.Call;
import dev.plait.runtime.internal.client.LogAccess;
import java.lang.reflect.Proxy;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class PaceTest {
    private static final long MILLI = 1_000_000;

    private long nanos;
    private long writesPerSecond;

    private final LogAccess log = (LogAccess) Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {LogAccess.class},
            (proxy, method, arguments) -> switch (method.getName()) {
                case "pause" -> nanos += (long) arguments[0];
                case "snapshot" -> {
                    Call<Long> mark = new Call<>(call -> {});
                    mark.complete(nanos / MILLI * writesPerSecond / 1000);
                    yield mark;
                }
                default -> nanos;
            });

    /** Copies 1,000 pages of 1 MB, each in 5 ms, and returns the seconds that it took. */
    private double copy(Pace pace) {
        long start = nanos;
        pace.resume();
        for (int page = 0; page < 1000; page++) {
            nanos += 5 * MILLI;
            pace.after(1_000_000, () -> {});
        }
        return (nanos - start) / 1e9;
    }

    @Test
    void restsOnlyWhileOthersWriteOrToKeepItsRate() {
        writesPerSecond = 5;
        assertThat(copy(new Pace(log, Throttle.YIELDING))).isEqualTo(5);
        assertThat(copy(new Pace(log, new Throttle(10_000_000, true)))).isBetween(99.9, 100.1);
        writesPerSecond = 1000;
        assertThat(copy(new Pace(log, Throttle.YIELDING))).isBetween(24.5, 25.0);
        assertThat(copy(new Pace(log, new Throttle(Long.MAX_VALUE, false)))).isEqualTo(5);
    }

    @Test
    void stopsYieldingBeforeItOwnsUpToLosingGround() {
        writesPerSecond = 1000;
        Pace pace = new Pace(log, Throttle.YIELDING);
        assertThat(LongStream.rangeClosed(2, 7).map(seconds -> pace.onRound(seconds * 1000 * MILLI)))
                .containsExactly(0L, 0L, 0L, 0L, 1L, 2L);
        assertThat(copy(pace)).isEqualTo(5);

        assertThat(pace.onRound(MILLI)).isZero();
        assertThat(copy(pace)).isGreaterThan(24);
    }
}
