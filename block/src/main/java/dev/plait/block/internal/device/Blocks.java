package dev.plait.block.internal.device;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** The unit of storage, and memory that is aligned to it, as direct I/O needs. */
public final class Blocks {
    public static final int SIZE = 4096;

    /** The most blocks in one transfer to or from a device. */
    public static final int MAX_RUN = 32;

    private Blocks() {}

    /** It is readable throughout, and holds whatever its last user left. */
    public static ByteBuf allocate(int blocks) {
        // Netty aligns memory itself only where it may use Unsafe, which it does not on JDK 25.
        ByteBuf roomy = PooledByteBufAllocator.DEFAULT.directBuffer((blocks + 1) * SIZE);
        ByteBuffer view = roomy.internalNioBuffer(0, 1);
        return roomy.slice(SIZE - view.alignmentOffset(view.position(), SIZE), blocks * SIZE);
    }

    public static ByteBuf zeroed(int blocks) {
        return allocate(blocks).setZero(0, blocks * SIZE);
    }

    /** How many blocks it takes to hold that many bytes. */
    public static long covering(long bytes) {
        return (bytes + SIZE - 1) / SIZE;
    }

    /** The CRC-32C of some bytes, and of two numbers that say where they belong. */
    public static int checksum(long owner, long place, ByteBuf bytes, int index, int length) {
        CRC32C sum = new CRC32C();
        sum.update(ByteBuffer.allocate(16).putLong(owner).putLong(place).array());
        sum.update(bytes.nioBuffer(index, length));
        return (int) sum.getValue();
    }
}
