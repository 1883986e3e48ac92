package dev.plait.server.internal.backup;

import static java.util.Objects.requireNonNull;

import dev.plait.logunit.internal.disk.Disk;
import dev.plait.logunit.internal.store.StoreException;
import dev.plait.runtime.InterruptedCallException;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.StorageException;
import dev.plait.runtime.UnavailableException;
import dev.plait.runtime.internal.client.ThreadedLogClient;
import dev.plait.server.internal.recover.OwnThreads;
import dev.plait.server.internal.recover.StoreRunner;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Supplier;
import lombok.RequiredArgsConstructor;

/** Keeps a data directory a moment behind a running store, to be read, and ready to become a store of its own. */
@RequiredArgsConstructor
public final class Mirror {
    /** Between rounds, so that a busy store is read and the copy synced in batches. */
    private static final long ROUND_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Is called on the mirror's thread. */
    public interface Listener {
        /** An earlier run has left the directory as the store was at this address. */
        default void onResumed(long address) {}

        void onProgress(Progress progress);

        /** The directory is durably the store as it was at this address, a moment ago. Returns whether to go on. */
        boolean onCaughtUp(long address);

        /** Returns whether to keep trying. */
        boolean onUnavailable(UnavailableException failure);
    }

    /** Makes a client of the store, which the mirror closes. */
    private final Supplier<ThreadedLogClient> connect;

    private final Throttle throttle;
    private final Listener listener;

    /** Copies until the listener says to stop, or the thread is interrupted. */
    public void run(Path path) {
        run(path, OwnThreads::open);
    }

    /** The same, with the directory's store run by something that may serve it. */
    public void run(Path path, Function<Disk, StoreRunner> runners) {
        var unused = explaining(path, () -> {
            try {
                if (existsIn(path)) {
                    resume(path, runners);
                } else {
                    begin(path, runners);
                }
            } catch (InterruptedCallException | IOException | UncheckedIOException | StoreException e) {
                // An interrupt also fails whatever file this thread was writing.
                if (!Thread.currentThread().isInterrupted()) {
                    throw e;
                }
            }
            return path;
        });
    }

    /** A mistake in the URL leaves no directory behind. */
    private void begin(Path path, Function<Disk, StoreRunner> runners) throws IOException {
        try (ThreadedLogClient log = connect.get();
                MirrorDirectory directory = MirrorDirectory.open(path, idOf(log), runners)) {
            follow(log, path, directory);
        }
    }

    /** The directory comes first, since its readers need it most when the store is away. */
    private void resume(Path path, Function<Disk, StoreRunner> runners) throws IOException {
        try (MirrorDirectory directory = MirrorDirectory.open(path, null, runners)) {
            if (directory.isPromoted()) {
                throw new PlaitException(
                        path + " has been promoted, and is never overwritten. Mirror to a new directory.");
            } else if (directory.isConsistent()) {
                listener.onResumed(directory.position().address());
            }
            try (ThreadedLogClient log = persistently(connect)) {
                follow(log, path, directory);
            }
        }
    }

    private static UUID idOf(ThreadedLogClient log) {
        Copier.requireAllRights(log);
        return log.status(log.deadline()).await().cluster();
    }

    private <T> T persistently(Supplier<T> question) {
        while (true) {
            try {
                return question.get();
            } catch (UnavailableException e) {
                if (!listener.onUnavailable(e)) {
                    throw e;
                }
                LockSupport.parkNanos(RETRY_NANOS);
            }
        }
    }

    private void follow(ThreadedLogClient log, Path path, MirrorDirectory directory) throws IOException {
        UUID source = persistently(() -> idOf(log));
        if (!directory.source().equals(source)) {
            throw new PlaitException(path + " is a mirror of store " + directory.source() + ", and this is store "
                    + source + ". Check the URL, or mirror to a new directory.");
        } else if (!persistently(() -> Copier.continues(log, directory.position()))) {
            throw new PlaitException(path + " has writes that the store no longer has: it runs on an older copy, or"
                    + " lost power with sync off. Promote the mirror, or mirror to a new directory.");
        }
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
            try (MirrorDirectory directory = MirrorDirectory.open(path, null, OwnThreads::open)) {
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
