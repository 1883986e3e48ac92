package dev.plait.protocol.internal.netty;

import dev.plait.protocol.internal.thread.Lingering;
import io.netty.channel.SelectStrategy;
import io.netty.util.IntSupplier;
import java.util.function.BooleanSupplier;
import lombok.RequiredArgsConstructor;
import lombok.SneakyThrows;

/** Polls the sockets and the tasks for a moment before the loop blocks; see {@link Lingering}. */
@RequiredArgsConstructor
final class LingeringSelect implements SelectStrategy {
    private final BooleanSupplier gotTasks;
    private final Lingering lingering = new Lingering();
    private int ready;

    @Override
    public int calculateStrategy(IntSupplier poll, boolean hasTasks) throws Exception {
        if (hasTasks) {
            return poll.get();
        }
        return lingering.awaitBriefly(() -> hasWork(poll)) ? ready : SELECT;
    }

    @SneakyThrows
    private boolean hasWork(IntSupplier poll) {
        ready = poll.get();
        return ready > 0 || gotTasks.getAsBoolean();
    }
}
