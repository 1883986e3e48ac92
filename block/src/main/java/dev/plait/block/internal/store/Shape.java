package dev.plait.block.internal.store;

import io.netty.buffer.ByteBuf;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A family's tree of layers, without their contents.
 *
 * @param version how many of the catalogue's changes it includes
 * @param parents each layer's, or 0
 * @param heads by the ids of the volumes
 */
record Shape(long version, SortedMap<Integer, Integer> parents, SortedMap<Long, Head> heads) {
    record Head(int layer, long sizeBytes) {}

    static Shape empty() {
        return new Shape(0, new TreeMap<>(), new TreeMap<>());
    }

    /** The next version, to be edited. */
    Shape next() {
        return new Shape(version + 1, new TreeMap<>(parents), new TreeMap<>(heads));
    }

    Shape copy() {
        return new Shape(version, new TreeMap<>(parents), new TreeMap<>(heads));
    }

    void write(ByteBuf out) {
        out.writeLong(version).writeInt(parents.size()).writeInt(heads.size());
        parents.forEach((layer, parent) -> out.writeInt(layer).writeInt(parent));
        heads.forEach(
                (volume, head) -> out.writeLong(volume).writeInt(head.layer).writeLong(head.sizeBytes));
    }

    static Shape read(ByteBuf in) {
        Shape shape = new Shape(in.readLong(), new TreeMap<>(), new TreeMap<>());
        int layers = in.readInt();
        int volumes = in.readInt();
        for (int i = 0; i < layers; i++) {
            shape.parents.put(in.readInt(), in.readInt());
        }
        for (int i = 0; i < volumes; i++) {
            shape.heads.put(in.readLong(), new Head(in.readInt(), in.readLong()));
        }
        return shape;
    }
}
