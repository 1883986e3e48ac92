package dev.plait.integration.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

final class Eventually {
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(90);

    private Eventually() {}

    static void holds(String what, BooleanSupplier condition) throws InterruptedException {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            assertThat(System.nanoTime() - start).as("time until " + what).isLessThan(PATIENCE_NANOS);
            Thread.sleep(50);
        }
    }
}
