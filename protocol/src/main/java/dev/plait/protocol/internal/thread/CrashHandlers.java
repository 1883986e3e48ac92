package dev.plait.protocol.internal.thread;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import lombok.extern.slf4j.Slf4j;

/** Runs a loop's tasks, and tells the loop's owners when one throws. */
@Slf4j
public final class CrashHandlers {
    private final List<Consumer<Throwable>> handlers = new CopyOnWriteArrayList<>();

    public void add(Consumer<Throwable> handler) {
        handlers.add(handler);
    }

    public void run(Runnable task) {
        try {
            task.run();
        } catch (Throwable crash) {
            report(crash);
        }
    }

    public void report(Throwable crash) {
        log.error("Internal error on thread {}", Thread.currentThread().getName(), crash);
        for (Consumer<Throwable> handler : handlers) {
            try {
                handler.accept(crash);
            } catch (Throwable second) {
                log.error("Stopping after that error failed too", second);
            }
        }
    }
}
