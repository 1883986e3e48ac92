package dev.plait.block.internal.store;

import dev.plait.runtime.PlaitException;
import io.netty.buffer.ByteBuf;

/**
 * The journal's records. Each assigns a value, whatever was there before, so a checkpoint can be written piece by piece
 * among the ordinary records: it merely says again what is so.
 *
 * <pre>
 * SHAPE   1, the {@link Shape}
 * PUT     2 | flags, layer:4 block:8 location:8 checksum:4 [address:8] [metadata:8]
 * HOLES   3, layer:4 block:8 count:2
 * CLEAR   4, layer:4 block:8 count:2
 * </pre>
 */
final class Records {
    /** Roughly what one block costs in a checkpoint. */
    static final int PUT_BYTES = 33;

    private static final int SHAPE = 1;
    private static final int PUT = 2;
    private static final int HOLES = 3;
    private static final int CLEAR = 4;
    private static final int HAS_ADDRESS = 0x10;
    private static final int HAS_METADATA = 0x20;

    private Records() {}

    /** A run lies within one region. */
    interface Reader {
        void onShape(Shape shape);

        void onPut(int layer, long block, Slot slot);

        void onEmpty(int layer, long first, int count, boolean holes);
    }

    static void shape(ByteBuf out, Shape shape) {
        shape.write(out.writeByte(SHAPE));
    }

    static void put(ByteBuf out, int layer, long block, Slot slot) {
        out.writeByte(PUT | (slot.address() == 0 ? 0 : HAS_ADDRESS) | (slot.metadata() == 0 ? 0 : HAS_METADATA));
        out.writeInt(layer).writeLong(block).writeLong(slot.location()).writeInt(slot.checksum());
        if (slot.address() != 0) {
            out.writeLong(slot.address());
        }
        if (slot.metadata() != 0) {
            out.writeLong(slot.metadata());
        }
    }

    static void empty(ByteBuf out, int layer, long first, int count, boolean holes) {
        out.writeByte(holes ? HOLES : CLEAR).writeInt(layer).writeLong(first).writeShort(count);
    }

    static void read(ByteBuf in, Reader reader) {
        while (in.isReadable()) {
            int type = in.readUnsignedByte();
            switch (type & ~(HAS_ADDRESS | HAS_METADATA)) {
                case SHAPE -> reader.onShape(Shape.read(in));
                case HOLES, CLEAR -> reader.onEmpty(in.readInt(), in.readLong(), in.readUnsignedShort(), type == HOLES);
                case PUT -> {
                    int layer = in.readInt();
                    long block = in.readLong();
                    long location = in.readLong();
                    int checksum = in.readInt();
                    long address = (type & HAS_ADDRESS) == 0 ? 0 : in.readLong();
                    long metadata = (type & HAS_METADATA) == 0 ? 0 : in.readLong();
                    reader.onPut(layer, block, new Slot(location, address, checksum, metadata));
                }
                default ->
                    throw new PlaitException("A volume's journal has a record of type " + type + ". Upgrade Plait.");
            }
        }
    }
}
