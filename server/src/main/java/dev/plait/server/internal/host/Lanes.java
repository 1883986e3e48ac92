package dev.plait.server.internal.host;

import dev.plait.protocol.internal.seam.Loop;
import dev.plait.protocol.internal.thread.Waits;
import dev.plait.runtime.internal.object.Frame;
import dev.plait.runtime.internal.object.Runaways;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/**
 * Runs work on objects, one piece at a time for each, so that an object whose method hangs holds one thread and no other
 * object. A thread that is held up is made up for by a new one. Thread-safe.
 */
@Slf4j
final class Lanes {
    /** More than there are cores, since a call often sleeps while its view fetches entries or bytes. */
    private static final int THREADS = Math.max(16, Runtime.getRuntime().availableProcessors());

    private static final int MAX_HELD_THREADS = 256;
    private static final int MAX_QUEUED = 16_384;
    private static final long WATCH_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    /** One of its methods is called, or, if the work hangs, both. */
    interface Work {
        /** It must not throw. */
        void run();

        /** The reason is for the user. If the work is not to blame, it is worth offering again. */
        void refuse(String reason, boolean toBlame);
    }

    private final Loop loop;
    private final long hangNanos;
    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private final ThreadPoolExecutor pool = new ThreadPoolExecutor(
            THREADS,
            Integer.MAX_VALUE,
            30,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            this::newThread,
            new ThreadPoolExecutor.DiscardPolicy());

    // Guarded by this.
    private final Map<String, Lane> lanes = new HashMap<>();
    private boolean watching;
    private long detachments;

    /** The loop is only its timer. */
    Lanes(Loop loop, long hangNanos) {
        this.loop = loop;
        this.hangNanos = hangNanos;
        pool.allowCoreThreadTimeOut(true);
    }

    private Thread newThread(Runnable task) {
        threads.removeIf(old -> old.getState() == Thread.State.TERMINATED);
        Thread thread = new Thread(task, "plait-views");
        thread.setDaemon(true);
        threads.add(thread);
        return thread;
    }

    synchronized void submit(String key, Work work) {
        Lane lane = lanes.get(key);
        if (lane == null) {
            lane = new Lane(key);
            lanes.put(key, lane);
            pool.execute(lane);
        }
        if (lane.hang != null) {
            work.refuse(lane.hang, true);
        } else if (lane.queue.size() >= MAX_QUEUED) {
            work.refuse(MAX_QUEUED + " calls are already waiting for that object", false);
        } else {
            lane.queue.add(work);
        }
        if (!watching) {
            watching = true;
            loop.schedule(WATCH_NANOS, this::watch);
        }
    }

    /** Whether the key's work has been running since before the last look. */
    synchronized boolean isBusy(String key) {
        Lane lane = lanes.get(key);
        return lane != null && lane.running != null && lane.running.equals(lane.seen);
    }

    /** Leaves the work that a key has to itself, so that later work need not wait for it. */
    synchronized void detach(String key) {
        Lane lane = lanes.remove(key);
        if (lane != null) {
            lane.key = "detached " + detachments++;
            lanes.put(lane.key, lane);
        }
    }

    private synchronized void watch() {
        int held = 0;
        for (Lane lane : lanes.values()) {
            held += lane.isHeldUp() ? 1 : 0;
        }
        int wanted = THREADS + Math.min(held, MAX_HELD_THREADS);
        if (wanted != pool.getCorePoolSize()) {
            pool.setCorePoolSize(wanted);
        }
        watching = !lanes.isEmpty() && !pool.isShutdown();
        if (watching) {
            loop.schedule(WATCH_NANOS, this::watch);
        }
    }

    /** A thread in a method that ignores its interrupt is left behind. */
    void close(long nanos) {
        pool.shutdownNow();
        long deadline = System.nanoTime() + nanos;
        threads.forEach(thread -> Waits.join(thread, deadline - System.nanoTime()));
    }

    private record Running(Work work, Thread thread, Supplier<@Nullable Frame> frame) {}

    private final class Lane implements Runnable {
        private String key;
        private final Deque<Work> queue = new ArrayDeque<>(2);
        private @Nullable Running running;
        private @Nullable String hang;

        // What the last look found.
        private @Nullable Running seen;
        private @Nullable Frame seenFrame;
        private long frameSinceNanos;

        Lane(String key) {
            this.key = key;
        }

        /** Goes on with its own queue only while no other lane waits. */
        @Override
        public void run() {
            for (Work work = next(true);
                    work != null;
                    work = next(pool.getQueue().isEmpty())) {
                work.run();
            }
        }

        private @Nullable Work next(boolean goOn) {
            synchronized (Lanes.this) {
                running = null;
                if (hang != null) {
                    hang = null;
                    Runaways.recover();
                }
                if (queue.isEmpty() || pool.isShutdown()) {
                    lanes.remove(key);
                } else if (goOn) {
                    running = new Running(queue.remove(), Thread.currentThread(), Frame.watchThisThread());
                    return running.work;
                } else {
                    pool.execute(this);
                }
                return null;
            }
        }

        @SuppressWarnings("ReferenceEquality") // It asks whether this is still the very same call.
        boolean isHeldUp() {
            Running now = running;
            boolean same = now != null && now == seen;
            seen = now;
            Frame frame = now == null ? null : now.frame.get();
            if (frame != seenFrame) {
                seenFrame = frame;
                frameSinceNanos = loop.nanos();
            } else if (now != null && frame != null && hang == null && loop.nanos() - frameSinceNanos >= hangNanos) {
                giveUp(now, frame);
            }
            return same;
        }

        private void giveUp(Running stuck, Frame frame) {
            String reason = frame.operation() + " has not returned on the server for "
                    + TimeUnit.NANOSECONDS.toSeconds(hangNanos)
                    + " s, and was given up. Deploy a version that returns, or use View.local() for long work.";
            log.error("{}", reason);
            hang = reason;
            stuck.work.refuse(reason, true);
            queue.forEach(work -> work.refuse(reason, true));
            queue.clear();
            Runaways.abandon(stuck.thread);
        }
    }
}
