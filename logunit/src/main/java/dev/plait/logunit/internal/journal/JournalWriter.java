package dev.plait.logunit.internal.journal;

import dev.plait.logunit.internal.disk.Disk;
import dev.plait.logunit.internal.disk.DiskFile;
import dev.plait.logunit.internal.store.DurableCell;
import dev.plait.logunit.internal.store.StoreException;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.seam.Loop;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Group commit. The loop submits steps; the writer's executor takes all that are waiting, makes one write and one sync
 * of them, and posts their callbacks to the loop together. It does not wait for the loop before taking the next group.
 * The first failure is final: the kernel may have dropped the bytes, so a sync that later succeeds would prove nothing.
 */
final class JournalWriter {
    /** Smaller frames are gathered into one write. A larger one is not worth copying. */
    private static final int GATHER_BYTES = 1 << 20;

    private interface Action {
        void run() throws IOException;
    }

    private record Step(Action action, Runnable onDone) {}

    private final Disk disk;
    private final DurableCell manifestCell;
    private final boolean syncEachGroup;
    private final Executor executor;
    private final Loop loop;
    private final Consumer<StoreException> onFailure;

    private final Queue<Step> waiting = new ArrayDeque<>();

    // The rest belongs to the executor.
    private final ByteWriter gathered = new ByteWriter();
    private DiskFile file;
    private long tag;
    private int writtenBytes;
    private int syncedBytes;
    private boolean failed;

    /** Takes over a segment that is synced up to its end. It blocks. */
    JournalWriter(Journal.Setup setup, Segment active) throws IOException {
        disk = setup.disk();
        manifestCell = setup.manifestCell();
        syncEachGroup = setup.sync();
        executor = setup.writer();
        loop = setup.loop();
        onFailure = setup.chores()::fail;
        file = disk.open(active.fileName());
        tag = active.tag();
        writtenBytes = active.end;
        syncedBytes = active.end;
    }

    void frame(FrameBuilder frame, long mark, Runnable onSynced) {
        submit(() -> write(frame, mark), onSynced);
    }

    /** Writes an empty frame, which shows that everything before it was synced. */
    void proof(long mark) {
        submit(
                () -> {
                    sync();
                    write(new FrameBuilder(0), mark);
                    sync();
                },
                () -> {});
    }

    /** Syncs all earlier frames and then replaces the manifest. Later frames go to {@code next}, if there is one. */
    void manifest(byte[] manifest, @Nullable Segment next, Runnable onSynced) {
        submit(
                () -> {
                    sync();
                    manifestCell.write(manifest);
                    if (next != null) {
                        file.close();
                        file = disk.open(next.fileName());
                        tag = next.tag();
                        writtenBytes = 0;
                        syncedBytes = 0;
                    }
                },
                onSynced);
    }

    /** Calls back in its turn. */
    void afterEarlier(Runnable onSynced) {
        submit(() -> {}, onSynced);
    }

    /** Closes the file once all steps are done, and calls back on the writer's executor. */
    void close(Runnable onClosed) {
        executor.execute(() -> {
            file.close();
            onClosed.run();
        });
    }

    private void submit(Action action, Runnable onDone) {
        boolean first;
        synchronized (waiting) {
            first = waiting.isEmpty();
            waiting.add(new Step(action, onDone));
        }
        if (first) {
            executor.execute(this::commitGroup);
        }
    }

    private void commitGroup() {
        List<Step> group;
        synchronized (waiting) {
            group = new ArrayList<>(waiting);
            waiting.clear();
        }
        if (failed) {
            return;
        }
        try {
            for (Step step : group) {
                step.action.run();
            }
            flush();
            if (syncEachGroup) {
                sync();
            }
        } catch (IOException | RuntimeException | Error e) {
            failed = true;
            StoreException failure = StoreException.stopped(disk.location(), e);
            loop.execute(() -> onFailure.accept(failure));
            return;
        }
        loop.execute(() -> group.forEach(step -> step.onDone.run()));
    }

    private void write(FrameBuilder frame, long mark) throws IOException {
        Frames.stamp(frame.array(), frame.size(), tag, writtenBytes + gathered.size(), mark, syncedBytes);
        if (gathered.size() + frame.size() > GATHER_BYTES) {
            flush();
        }
        if (frame.size() > GATHER_BYTES) {
            file.write(writtenBytes, frame.array(), 0, frame.size());
            writtenBytes += frame.size();
        } else {
            gathered.raw(frame.array(), 0, frame.size());
        }
    }

    private void flush() throws IOException {
        if (gathered.size() > 0) {
            file.write(writtenBytes, gathered.array(), 0, gathered.size());
            writtenBytes += gathered.size();
            gathered.clear();
        }
    }

    private void sync() throws IOException {
        flush();
        if (syncedBytes < writtenBytes) {
            file.sync();
            syncedBytes = writtenBytes;
        }
    }
}
