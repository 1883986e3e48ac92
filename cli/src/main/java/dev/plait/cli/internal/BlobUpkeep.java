package dev.plait.cli.internal;

import dev.plait.blob.BlobStore;
import dev.plait.runtime.Plait;
import dev.plait.runtime.UnavailableException;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import lombok.extern.slf4j.Slf4j;

/** Collects blobs beside a node, as a client of it, so that their space comes back while no application is running. */
@Slf4j
final class BlobUpkeep {
    private static final long PERIOD_MINUTES = 1;

    private BlobUpkeep() {}

    /** It ends with the process. */
    static void start(String url) {
        var unused = Executors.newSingleThreadScheduledExecutor(task -> {
                    Thread thread = new Thread(task, "plait-blobs");
                    thread.setDaemon(true);
                    return thread;
                })
                .scheduleWithFixedDelay(() -> collect(url), PERIOD_MINUTES, PERIOD_MINUTES, TimeUnit.MINUTES);
    }

    private static void collect(String url) {
        try (Plait plait = Plait.connect(url)) {
            if (BlobStore.exists(plait)) {
                BlobStore.open(plait).collectDue();
            }
        } catch (UnavailableException e) {
            log.debug("The node reports that trouble itself", e);
        } catch (RuntimeException e) {
            log.warn("Could not collect the chunks of deleted blobs, and will try again: {}", e.toString());
        }
    }
}
