package dev.plait.logunit.internal.index;

import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.entry.KeyHash;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The hash table in an index file that leads from a stream and an address to the payload, in one read of one block. It
 * keeps a fingerprint in place of the key, and leaves out what overflows a block, so it suits only readers that check what
 * they get and have another way.
 *
 * <pre>
 * block = (fingerprint:4 offset:4 length:4)*
 * </pre>
 */
final class ExtentTable {
    private static final int SLOT_BYTES = 12;
    private static final int SLOTS = BlockFile.PAYLOAD_BYTES / SLOT_BYTES;

    /** Five standard deviations short of a full block. */
    private static final int MEAN_SLOTS = SLOTS * 3 / 4;

    private final ByteWriter[] blocks;

    ExtentTable(int parts) {
        blocks = new ByteWriter[(parts + MEAN_SLOTS - 1) / MEAN_SLOTS];
        Arrays.setAll(blocks, unused -> new ByteWriter(BlockFile.PAYLOAD_BYTES));
    }

    static long keyOf(long streamHash, long address) {
        return KeyHash.mix(streamHash + address);
    }

    static int blockOf(long key, int blocks) {
        return (int) (((key >>> 32) * blocks) >>> 32);
    }

    void add(long key, Extent extent) {
        ByteWriter block = blocks[blockOf(key, blocks.length)];
        if (block.size() < SLOTS * SLOT_BYTES) {
            block.i32((int) key).i32(extent.offset()).i32(extent.length());
        }
    }

    /** Returns the number of blocks. */
    int write(BlockFile.Writer out) throws IOException {
        for (ByteWriter block : blocks) {
            out.block.raw(block.array(), 0, block.size());
            out.endBlock();
        }
        return blocks.length;
    }

    static @Nullable Extent find(ByteBuffer block, long key) {
        for (int at = block.position(); at + SLOT_BYTES <= block.limit(); at += SLOT_BYTES) {
            if (block.getInt(at) == (int) key) {
                return new Extent(block.getInt(at + 4), block.getInt(at + 8));
            }
        }
        return null;
    }
}
