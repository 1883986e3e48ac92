package dev.plait.server.internal.backup;

import static java.util.Objects.requireNonNull;

import dev.plait.logunit.internal.store.StoreException;
import dev.plait.runtime.InterruptedCallException;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.StorageException;
import dev.plait.runtime.UnavailableException;
import dev.plait.runtime.internal.client.ThreadedLogClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import lombok.RequiredArgsConstructor;

/** Keeps a data directory a moment behind a running store, ready to become a store of its own. */
@RequiredArgsConstructor
public final class Mirror {
    /** Between rounds, so that a busy store is read and the copy synced in batches. */
    private static final long ROUND_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Is called on the mirror's thread. */
    public interface Listener {
        void onProgress(Progress progress);

        /** The directory is durably the store as it was at this address, a moment ago. Returns whether to go on. */
        boolean onCaughtUp(long address);

        /** Returns whether to keep trying. */
        boolean onUnavailable(UnavailableException failure);
    }

    private final ThreadedLogClient log;
    private final Throttle throttle;
    private final Listener listener;

    /** Copies until the listener says to stop, or the thread is interrupted. */
    public void run(Path path) {
        Copier.requireAllRights(log);
        UUID source = log.status(log.deadline()).await().cluster();
        var unused = explaining(path, () -> {
            try (MirrorDirectory directory = MirrorDirectory.open(path, source)) {
                if (directory.isPromoted()) {
                    throw new PlaitException(
                            path + " has been promoted, and is never overwritten. Mirror to a new directory.");
                } else if (!directory.source().equals(source)) {
                    throw new PlaitException(path + " is a mirror of store " + directory.source()
                            + ", and this is store " + source + ". Check the URL, or mirror to a new directory.");
                } else if (!Copier.continues(log, directory.position())) {
                    throw new PlaitException(
                            path + " has writes that the store no longer has: it runs on an older copy, or"
                                    + " lost power with sync off. Promote the mirror, or mirror to a new directory.");
                }
                follow(directory);
            } catch (InterruptedCallException | IOException | UncheckedIOException | StoreException e) {
                // An interrupt also fails whatever file this thread was writing.
                if (!Thread.currentThread().isInterrupted()) {
                    throw e;
                }
            }
            return path;
        });
    }

    private void follow(MirrorDirectory directory) throws IOException {
        Copier copier = new Copier(log, directory.position(), directory.isConsistent(), throttle, listener::onProgress);
        while (!Thread.currentThread().isInterrupted()) {
            try {
                copier.copy(directory);
                directory.settle(copier.position(), copier.asOf());
                if (!listener.onCaughtUp(copier.position().address())) {
                    return;
                }
                log.pause(ROUND_NANOS);
            } catch (UnavailableException e) {
                if (!listener.onUnavailable(e)) {
                    throw e;
                }
                log.pause(RETRY_NANOS);
            }
        }
    }

    /** Makes a stopped mirror a store with an identity of its own. It needs no source. */
    public static Restore.Result promote(Path path) {
        return explaining(path, () -> {
            try (MirrorDirectory directory = MirrorDirectory.open(path, null)) {
                if (directory.isPromoted()) {
                    throw new PlaitException(path + " has been promoted already. Start plait server on it.");
                } else if (!directory.isConsistent()) {
                    throw new PlaitException("Copying to " + path + " never finished, so it is no state of the"
                            + " store. Run plait mirror until it is ready, or restore a backup.");
                }
                long address = directory.position().address();
                return new Restore.Result(directory.promote(), address);
            }
        });
    }

    public static boolean existsIn(Path path) {
        return MirrorDirectory.existsIn(path);
    }

    /** Reads the files that a mirror has beside its store's, and throws {@link StorageException} if one is damaged. */
    public static void check(Path path) {
        var unused = explaining(path, () -> {
            MirrorDirectory.check(path);
            return path;
        });
    }

    private interface Work<T> {
        T run() throws IOException;
    }

    private static <T> T explaining(Path path, Work<T> work) {
        StoreException failure;
        try {
            return work.run();
        } catch (IOException e) {
            failure = StoreException.of("write to", path.toString(), e);
        } catch (UncheckedIOException e) {
            failure = StoreException.of("write to", path.toString(), requireNonNull(e.getCause()));
        } catch (StoreException e) {
            failure = e;
        }
        throw new StorageException(String.valueOf(failure.getMessage()), failure);
    }
}
