package dev.plait.server.internal.backup;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.client.ThreadedLogClient;
import dev.plait.runtime.internal.life.TrimHolds;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.UUID;
import java.util.function.Consumer;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/** One backup of a running store. Unless it is given a hold it only reads. */
@Slf4j
public final class Backup implements AutoCloseable {
    /** So long a hold outlives a backup that is killed. */
    private static final Duration LEASE = Duration.ofMinutes(1);

    private final ThreadedLogClient store;
    private final UUID id = UUID.randomUUID();
    private final UUID cluster;
    private final @Nullable UUID base;
    private final Position from;
    private Duration hold = Duration.ZERO;
    private long renewNanos;

    /** The hold stays where the log ended at first, which is never beyond the backup's end. */
    private long heldAddress = -1;

    /** @param since the backup to continue, or null for a full one */
    public Backup(ThreadedLogClient store, @Nullable Path since) {
        Copier.requireAllRights(store);
        this.store = store;
        this.cluster = store.status(store.deadline()).await().cluster();
        Contents earlier = since == null ? null : BackupReader.contentsOf(since);
        this.base = earlier == null ? null : earlier.id();
        this.from = earlier == null ? Position.START : new Position(earlier.through(), earlier.commitMillis());
        if (earlier != null && !earlier.cluster().equals(cluster)) {
            throw new PlaitException(since + " is a backup of store " + earlier.cluster() + ", and this is store "
                    + cluster + ". A restored store is a new one, too. Take a full backup.");
        } else if (!Copier.continues(store, from)) {
            throw new PlaitException(
                    since + " has writes that the store no longer has: it runs on an older copy, or lost"
                            + " power with sync off. Take a full backup.");
        }
    }

    /** Holds the objects' history while it copies, and for so long after {@link #keepHold}. */
    public void hold(Duration duration) {
        hold = duration;
        renewNanos = store.nanos();
    }

    /** Neither flushes nor closes the stream. */
    public Contents writeTo(OutputStream out, Throttle throttle, Consumer<Progress> progress) throws IOException {
        try {
            renewHold();
            BackupWriter writer = new BackupWriter(out, id, cluster, base, from.address());
            Copier copier = new Copier(store, from, true, throttle, holding(progress));
            copier.copy(writer);
            return writer.finish(copier.position(), copier.asOf());
        } catch (UncheckedIOException e) {
            throw requireNonNull(e.getCause());
        }
    }

    /** Reads back what it has written, which can take longer than the hold's lease. */
    public void verify(Path file, Consumer<Progress> progress) {
        var unused = Chain.verify(file, holding(progress));
    }

    private Consumer<Progress> holding(Consumer<Progress> progress) {
        return step -> {
            renewHold();
            progress.accept(step);
        };
    }

    /** The copy is right without the hold, so a store that refuses writes still gets its backup. */
    private void renewHold() {
        if (!hold.isZero() && store.nanos() - renewNanos >= 0) {
            Duration lease = hold.compareTo(LEASE) < 0 ? hold : LEASE;
            renewNanos = store.nanos() + lease.toNanos() / 3;
            try {
                if (heldAddress < 0) {
                    heldAddress = store.snapshot(store.deadline()).await();
                }
                new TrimHolds(store).put(id.toString(), heldAddress, lease);
            } catch (PlaitException e) {
                log.debug("The backup goes on without its hold", e);
            }
        }
    }

    /** For when the backup is safe. Its hold takes over from its base's. */
    public void keepHold(Contents written) {
        if (!hold.isZero()) {
            TrimHolds holds = new TrimHolds(store);
            holds.put(id.toString(), written.through(), hold);
            hold = Duration.ZERO;
            if (base != null) {
                var unused = holds.release(base.toString());
            }
        }
    }

    /** Gives up a hold that was not kept. */
    @Override
    public void close() {
        try {
            var unused = !hold.isZero() && new TrimHolds(store).release(id.toString());
        } catch (PlaitException e) {
            log.debug("The hold is left to run out", e);
        }
    }
}
