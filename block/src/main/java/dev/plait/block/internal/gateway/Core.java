package dev.plait.block.internal.gateway;

import dev.plait.block.internal.device.Device;
import dev.plait.block.internal.device.Loop;
import dev.plait.block.internal.share.Scheduler;
import io.netty.channel.EventLoop;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One loop, with its way to the device and its schedulers. A family always has the same one, and so have its connections. */
record Core(EventLoop netty, Loop loop, Device.Queue queue, Scheduler local, Scheduler replicated) {
    /** Runs something on the loop, and waits until it gives its result. */
    <T> T call(Consumer<Consumer<T>> work) {
        CompletableFuture<T> result = new CompletableFuture<>();
        loop.execute(() -> {
            try {
                work.accept(result::complete);
            } catch (RuntimeException e) {
                result.completeExceptionally(e);
            }
        });
        return result.join();
    }

    <T> T get(Supplier<T> work) {
        return call(result -> result.accept(work.get()));
    }
}
