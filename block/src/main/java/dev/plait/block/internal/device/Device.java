package dev.plait.block.internal.device;

import dev.plait.codec.internal.io.Ring.Operation;
import io.netty.buffer.ByteBuf;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An array of blocks. Until a sync that began after its end, a write may be lost or torn. */
public interface Device extends AutoCloseable {
    long blocks();

    /** Does one operation and waits for it. Any thread but a loop may call it. */
    Status run(Operation operation, long block, int count, @Nullable ByteBuf buffer);

    @Override
    void close();

    /** One loop's way to the device. Operations end in any order, on that loop, and never within this call. */
    interface Queue {
        /** A read or write has an aligned buffer of {@code count} blocks, at most {@link Blocks#MAX_RUN}. */
        void submit(Operation operation, long block, int count, @Nullable ByteBuf buffer, Consumer<Status> done);
    }

    /** A device that Netty's loops can use. It is closed after them. */
    interface Real extends Device {
        Device.Queue queue(EventLoop loop) throws IOException;
    }
}
