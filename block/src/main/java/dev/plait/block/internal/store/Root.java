package dev.plait.block.internal.store;

import dev.plait.block.internal.device.Blocks;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import org.jspecify.annotations.Nullable;

/**
 * Where a local family's journal lies, as of its last commit. Its block has these fields but the index, and a checksum.
 *
 * @param first the location of the journal's first frame, or 0 if it has none
 * @param firstSeed what that frame's checksum starts from
 * @param frames how many there are
 * @param lastChecksum the last one's, which depends on all of them
 */
record Root(int index, long family, long commits, long first, int firstSeed, long frames, int lastChecksum) {
    private static final int BYTES = 40;

    static Root empty(int index, long family) {
        return new Root(index, family, 0, 0, 0, 0, 0);
    }

    ByteBuf encode(long device) {
        ByteBuf out = Unpooled.buffer().writeLong(family).writeLong(commits).writeLong(first);
        out.writeInt(firstSeed).writeLong(frames).writeInt(lastChecksum);
        return out.writeInt(Blocks.checksum(device, index, out, 0, BYTES));
    }

    static @Nullable Root read(long device, int index, ByteBuf blocks, int at) {
        if (blocks.getLong(at) == 0 || blocks.getInt(at + BYTES) != Blocks.checksum(device, index, blocks, at, BYTES)) {
            return null;
        }
        ByteBuf in = blocks.slice(at, BYTES);
        return new Root(index, in.readLong(), in.readLong(), in.readLong(), in.readInt(), in.readLong(), in.readInt());
    }

    static @Nullable Root newer(@Nullable Root one, @Nullable Root other) {
        return one == null || (other != null && other.commits > one.commits) ? other : one;
    }
}
