package dev.plait.runtime.internal.object;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Ends methods that a server has given up on. Java cannot stop a thread, so deployed code asks at each turn of a loop.
 * Every method is also asked as it returns: an interrupt may have cut it short, and what it left must not count as state.
 */
public final class Runaways {
    private static final Set<Thread> ABANDONED = ConcurrentHashMap.newKeySet();
    private static volatile boolean any;

    private Runaways() {}

    public static synchronized void abandon(Thread thread) {
        ABANDONED.add(thread);
        any = true;
        thread.interrupt();
    }

    /** Makes the calling thread fit for other work. */
    public static synchronized void recover() {
        ABANDONED.remove(Thread.currentThread());
        any = !ABANDONED.isEmpty();
        var unused = Thread.interrupted();
    }

    public static void check() {
        if (any && ABANDONED.contains(Thread.currentThread())) {
            throw new Error("The server has given up on this call.");
        }
    }
}
