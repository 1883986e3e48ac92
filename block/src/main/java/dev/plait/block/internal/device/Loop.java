package dev.plait.block.internal.device;

import io.netty.channel.EventLoop;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/** The thread that owns some volumes, and its clock. */
public interface Loop extends Executor {
    /** Runs the task at the end of this turn, when all input that was waiting has been seen. Any thread may call it. */
    @Override
    void execute(Runnable task);

    /** Runs the task in a later turn, even if the delay is zero. */
    void later(long delayNanos, Runnable task);

    long nanoTime();

    static Loop of(EventLoop netty) {
        return new Loop() {
            @Override
            public void execute(Runnable task) {
                netty.execute(task);
            }

            @Override
            public void later(long delayNanos, Runnable task) {
                // Netty would take a task that is due in this very turn, and leave the sockets waiting.
                var unused = netty.schedule(() -> netty.execute(task), delayNanos, TimeUnit.NANOSECONDS);
            }

            @Override
            public long nanoTime() {
                return System.nanoTime();
            }
        };
    }
}
