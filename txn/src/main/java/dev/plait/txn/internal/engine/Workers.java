package dev.plait.txn.internal.engine;

import dev.plait.runtime.PlaitException;
import dev.plait.runtime.UnavailableException;
import dev.plait.txn.internal.Settings;
import dev.plait.txn.internal.Threads;
import java.util.Arrays;

/** Lends workers to threads. There are only as many as there have been transactions running at one time. */
final class Workers {
    static final int MAX = 1024;

    private final Settings settings;

    /** A position rather than the worker, so that a thread that lives on keeps no database alive. */
    private final ThreadLocal<int[]> last = ThreadLocal.withInitial(() -> new int[1]);

    private volatile Worker[] all = {new Worker()};

    Workers(Settings settings) {
        this.settings = settings;
    }

    Worker take() {
        long threadId = Thread.currentThread().getId();
        int[] position = last.get();
        Worker worker = all[position[0]];
        return worker.tryTake(threadId) ? worker : takeAnother(threadId, position);
    }

    Worker[] all() {
        return all;
    }

    boolean areIdle() {
        for (Worker worker : all) {
            if (worker.thread() != 0) {
                return false;
            }
        }
        return true;
    }

    private Worker takeAnother(long threadId, int[] position) {
        if (all[position[0]].thread() == threadId) {
            throw new PlaitException("This thread is already in a transaction of " + settings.label()
                    + ", and they do not nest. Pass that transaction's Tx on instead.");
        }
        long deadline = settings.deadline();
        while (true) {
            Worker[] known = all;
            for (int i = 0; i < known.length; i++) {
                if (known[i].tryTake(threadId)) {
                    position[0] = i;
                    return known[i];
                }
            }
            if (known.length < MAX) {
                grow(known);
            } else if (System.nanoTime() - deadline > 0) {
                throw new UnavailableException(MAX + " transactions were running in " + settings.label()
                        + " until the timeout. Run fewer at once, and do not block in their bodies.");
            } else {
                Threads.pause(1_000_000);
            }
        }
    }

    private synchronized void grow(Worker[] known) {
        if (all == known) {
            Worker[] more = Arrays.copyOf(known, known.length + 1);
            more[known.length] = new Worker();
            all = more;
        }
    }
}
