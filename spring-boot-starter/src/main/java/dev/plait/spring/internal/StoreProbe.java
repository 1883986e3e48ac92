package dev.plait.spring.internal;

import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Asks the store for its mark, which only a sequencer with a lease gives out. The client would wait for its whole timeout,
 * longer than whoever asks for the health, so another thread does. There is at most one. Thread-safe.
 */
public final class StoreProbe {
    private final Plait plait;
    private final Duration timeout;
    private CompletableFuture<Long> latest = CompletableFuture.completedFuture(0L);

    public record Report(String status, Map<String, Object> details) {}

    public StoreProbe(Plait plait, Duration timeout) {
        if (timeout.toMillis() < 1) {
            throw new PlaitException("plait.health-timeout must be at least 1 ms, and " + timeout + " is not.");
        }
        this.plait = plait;
        this.timeout = timeout;
    }

    public Report ask() {
        try {
            long address = question().get(timeout.toMillis(), TimeUnit.MILLISECONDS);
            return new Report(
                    "UP",
                    Map.of("address", address, "alarms", plait.statistics().alarms()));
        } catch (ExecutionException e) {
            return down(String.valueOf(e.getCause()));
        } catch (TimeoutException e) {
            return down("The store has not answered within " + timeout.toMillis() + " ms.");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return down("The check was interrupted.");
        }
    }

    private synchronized CompletableFuture<Long> question() {
        if (latest.isDone()) {
            latest = CompletableFuture.supplyAsync(plait::address, work -> {
                Thread thread = new Thread(work, "plait-health");
                thread.setDaemon(true);
                thread.start();
            });
        }
        return latest;
    }

    private static Report down(String error) {
        return new Report("DOWN", Map.of("error", error));
    }
}
