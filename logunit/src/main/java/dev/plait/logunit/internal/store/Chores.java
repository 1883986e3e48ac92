package dev.plait.logunit.internal.store;

import dev.plait.logunit.internal.disk.Disk;
import dev.plait.protocol.internal.seam.Loop;
import java.io.IOException;
import java.io.SyncFailedException;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import lombok.RequiredArgsConstructor;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/**
 * Runs the store's background work and brings the results back to the loop, and knows whether the store has stopped.
 * Such work only ever writes files that it can start afresh, so most I/O errors are worth another try. A failed sync
 * is not: it stops the store.
 */
@Slf4j
@RequiredArgsConstructor
public final class Chores {
    /** Work that blocks. */
    public interface Chore<T> {
        T call() throws IOException;
    }

    private final String location;
    private final Loop loop;
    private final Executor background;
    private final Consumer<StoreException> onFailure;

    private volatile boolean stopped;
    private @Nullable StoreException failure;

    /** Calls one of the two callbacks on the loop, unless the store stops first. */
    public <T> void run(Chore<T> chore, Consumer<T> onDone, Consumer<IOException> onTrouble) {
        if (stopped) {
            return;
        }
        background.execute(() -> {
            if (stopped) {
                return;
            }
            try {
                T result = chore.call();
                post(() -> onDone.accept(result));
            } catch (SyncFailedException | RuntimeException | Error e) {
                post(() -> fail(StoreException.stopped(location, e)));
            } catch (IOException e) {
                post(() -> onTrouble.accept(e));
            }
        });
    }

    /** Deletes a file that is no longer needed. If that fails, the next start finds it again. */
    public void delete(Disk disk, String name, Runnable then) {
        run(
                () -> {
                    disk.delete(name);
                    return name;
                },
                deleted -> then.run(),
                e -> {
                    log.warn("Could not delete {} in {}: {}", name, location, e.getMessage());
                    then.run();
                });
    }

    /** Runs the task on the loop, unless the store stops first. Any thread may call this. */
    void post(Runnable task) {
        loop.execute(() -> unlessStopped(task));
    }

    void later(long delayNanos, Runnable task) {
        loop.schedule(delayNanos, () -> unlessStopped(task));
    }

    private void unlessStopped(Runnable task) {
        if (!stopped) {
            task.run();
        }
    }

    /** Whether the store has failed or begun to close. Any thread may ask. */
    public boolean stopped() {
        return stopped;
    }

    void stop() {
        stopped = true;
    }

    public @Nullable StoreException failure() {
        return failure;
    }

    public void fail(StoreException cause) {
        if (failure == null) {
            failure = cause;
            stopped = true;
            onFailure.accept(cause);
        }
    }
}
