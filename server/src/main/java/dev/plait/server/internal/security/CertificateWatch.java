package dev.plait.server.internal.security;

import dev.plait.protocol.internal.tls.Credentials;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import lombok.extern.slf4j.Slf4j;

/** Has a node take up changed credentials within a second, and warns daily in the last tenth of its certificate's life. */
@Slf4j
public final class CertificateWatch implements AutoCloseable {
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(task -> {
        Thread thread = new Thread(task, "plait-certificates");
        thread.setDaemon(true);
        return thread;
    });

    private final Credentials credentials;
    private Instant quietUntil = Instant.MIN;

    public CertificateWatch(Credentials credentials) {
        this.credentials = credentials;
        var unused = timer.scheduleWithFixedDelay(this::look, 1, 1, TimeUnit.SECONDS);
    }

    private void look() {
        try {
            credentials.reload();
        } catch (RuntimeException e) {
            log.error("The credentials could not be reloaded", e);
        }
        Instant now = Instant.now();
        Instant end = credentials.certificate().getNotAfter().toInstant();
        Duration life =
                Duration.between(credentials.certificate().getNotBefore().toInstant(), end);
        if (now.isAfter(quietUntil) && now.isAfter(end.minus(life.dividedBy(10)))) {
            quietUntil = now.plus(Duration.ofDays(1));
            log.warn("Nobody can connect to this node after {}, when its certificate ends. Replace it.", end);
        }
    }

    @Override
    public void close() {
        timer.shutdown();
    }
}
