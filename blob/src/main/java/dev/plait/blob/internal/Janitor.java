package dev.plait.blob.internal;

import dev.plait.runtime.DeniedException;
import dev.plait.runtime.Plait;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import lombok.extern.slf4j.Slf4j;

/** Collects in the background, from the first opening of a client's blobs until the client closes. */
@Slf4j
public final class Janitor implements AutoCloseable {
    private static final long FIRST_SECONDS = 10;
    private static final long PERIOD_SECONDS = 60;
    private static final long CLOSE_SECONDS = 2;

    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(task -> {
        Thread thread = new Thread(task, "plait-blobs");
        thread.setDaemon(true);
        return thread;
    });

    private Janitor(Collector collector) {
        var unused =
                timer.scheduleWithFixedDelay(() -> run(collector), FIRST_SECONDS, PERIOD_SECONDS, TimeUnit.SECONDS);
    }

    public static void start(Plait plait, Collector collector) {
        var unused = plait.collectionSupport().attachment(Janitor.class, () -> new Janitor(collector));
    }

    private void run(Collector collector) {
        try {
            collector.collect(false);
        } catch (DeniedException e) {
            log.debug("This client only reads blobs, and leaves collecting to others", e);
            timer.shutdown();
        } catch (RuntimeException e) {
            if (!timer.isShutdown()) {
                log.warn("Could not collect the chunks of deleted blobs, and will try again: {}", e.toString());
            }
        }
    }

    @Override
    public void close() {
        timer.shutdownNow();
        try {
            timer.awaitTermination(CLOSE_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
