package dev.plait.block.internal.store;

import dev.plait.block.internal.device.Blocks;
import dev.plait.block.internal.device.Status;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.function.Consumer;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** One operation on a volume. Whoever makes it keeps {@link #data} until it has ended, and then releases both buffers. */
@RequiredArgsConstructor
public final class Request {
    /** The most bytes that one request reads or writes. */
    public static final int MAX_BYTES = 32 << 20;

    /** The codes are the native protocol's. */
    @RequiredArgsConstructor
    public enum Kind {
        READ(0, false),
        /** All of it survives a crash, or none. */
        WRITE(1, true),
        /** Makes the range read as zeroes, and frees its whole blocks. */
        DISCARD(2, true),
        /** Writes zeroes that take space. */
        FILL(3, true),
        FLUSH(4, false),
        /** Its data is two blocks: the one expected, and the one to write. */
        SWAP(5, true),
        /** Its result is pairs of ints, from the offset on: a length, and 1 for data or 0 for a hole. */
        MAP(6, false);

        public final int code;
        public final boolean changes;
    }

    public final Kind kind;
    public final long offset;
    public final long length;

    /** It starts at index 0. */
    public ByteBuf data = Unpooled.EMPTY_BUFFER;

    /** A value for each block of an aligned write. A read fills it in, if it is there. */
    public long @Nullable [] metadata;

    public ByteBuf result = Unpooled.EMPTY_BUFFER;
    public long volume;

    /** Whoever passes the request on may wrap this. */
    public Consumer<Status> done = status -> {};

    long firstBlock() {
        return offset / Blocks.SIZE;
    }

    long endBlock() {
        return Blocks.covering(offset + length);
    }

    boolean isAligned() {
        return offset % Blocks.SIZE == 0 && length % Blocks.SIZE == 0;
    }

    /** Whether it could be right for a volume that is large enough. */
    public boolean isWellFormed() {
        if (length < 0 || (metadata != null && (!isAligned() || metadata.length != length / Blocks.SIZE))) {
            return false;
        }
        return switch (kind) {
            case READ -> length <= MAX_BYTES;
            case WRITE -> length <= MAX_BYTES && data.readableBytes() == length;
            case SWAP -> isAligned() && length == Blocks.SIZE && data.readableBytes() == 2 * Blocks.SIZE;
            case MAP -> length > 0;
            // As much as NBD can ask for. A migration and a stop wait for it.
            case FILL -> length < 1L << 32;
            case DISCARD, FLUSH -> true;
        };
    }

    boolean conflictsWith(Request other) {
        return volume == other.volume
                && (kind.changes || other.kind.changes)
                && firstBlock() < other.endBlock()
                && other.firstBlock() < endBlock();
    }
}
