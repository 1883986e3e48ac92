package dev.plait.txn.internal.log;

import dev.plait.runtime.StreamItem;
import dev.plait.txn.internal.codec.Input;
import dev.plait.txn.internal.codec.Output;
import java.util.List;
import java.util.Objects;

/**
 * The entry that completes a checkpoint. Each part is the lineage's owner and epoch, then {@link Redo}.
 *
 * @param side which stream of rows has the parts
 * @param rowsAfter the address after which they lie there
 * @param redoAfter the address after which the redo goes on
 */
record Manifest(int side, long rowsAfter, int parts, long bytes, long redoAfter, Lineage lineage, Catalog catalog) {
    /** What stands for the checkpoint of a database that has none. */
    static final Manifest NONE = new Manifest(1, 0, 0, 0, 0, Lineage.NONE, Catalog.EMPTY);

    static Manifest latest(Streams streams) {
        List<StreamItem> newest = streams.log().readBackward(streams.manifests(), Long.MAX_VALUE, 1);
        return newest.isEmpty() ? NONE : streams.parse(newest.get(0), Manifest::readFrom);
    }

    byte[] encode() {
        Output out = Streams.newEntry(1024);
        out.putByte(side);
        out.putLong(rowsAfter);
        out.putCount(parts);
        out.putLong(bytes);
        out.putLong(redoAfter);
        lineage.writeTo(out);
        catalog.writeTo(out);
        return out.toArray();
    }

    private static Manifest readFrom(Input in) {
        return new Manifest(
                Objects.checkIndex(in.getByte(), 2),
                in.getLong(),
                in.getCount(),
                in.getLong(),
                in.getLong(),
                Lineage.readFrom(in),
                Catalog.readFrom(in));
    }
}
