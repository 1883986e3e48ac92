package dev.plait.txn.internal.log;

import dev.plait.txn.internal.codec.Input;
import dev.plait.txn.internal.codec.Output;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One entry of the redo stream. An owner writes one epoch at a time; its parts may land in any order, and more than once.
 *
 * <pre>
 * claim = version, 0
 * part  = version, 1, owner: 8, epoch: 8, index, count, 0 or 1 and a catalog, redo
 * </pre>
 *
 * @param catalog if it changes with this epoch
 */
record EpochPart(
        long owner,
        long epoch,
        int index,
        int count,
        @Nullable Catalog catalog,
        Input redo) {
    private static final int CLAIM = 0;
    private static final int PART = 1;

    /** With a catalog, an entry grows past this. */
    private static final int HEADER_BYTES = 21;

    static byte[] claim() {
        Output out = Streams.newEntry(2);
        out.putByte(CLAIM);
        return out.toArray();
    }

    /** Packs an epoch's chunks into entries, at least one. */
    static List<byte[]> encode(long owner, long epoch, @Nullable Catalog catalog, List<Output> chunks) {
        List<List<Output>> groups = new ArrayList<>();
        int from = 0;
        int bytes = 0;
        for (int i = 0; i < chunks.size(); i++) {
            if (i > from && bytes + chunks.get(i).size() > Streams.PART_BYTES) {
                groups.add(chunks.subList(from, i));
                from = i;
                bytes = 0;
            }
            bytes += chunks.get(i).size();
        }
        groups.add(chunks.subList(from, chunks.size()));

        List<byte[]> entries = new ArrayList<>();
        for (List<Output> group : groups) {
            Output header = Streams.newEntry(HEADER_BYTES);
            header.putByte(PART);
            header.putLong(owner);
            header.putLong(epoch);
            header.putCount(entries.size());
            header.putCount(groups.size());
            header.putByte(catalog != null && entries.isEmpty() ? 1 : 0);
            if (catalog != null && entries.isEmpty()) {
                catalog.writeTo(header);
            }
            Output entry = new Output(
                    header.size() + group.stream().mapToInt(Output::size).sum());
            entry.putRaw(header.array(), 0, header.size());
            group.forEach(chunk -> entry.putRaw(chunk.array(), 0, chunk.size()));
            entries.add(entry.toArray());
        }
        return entries;
    }

    /** Empty for a claim. */
    static Optional<EpochPart> readFrom(Input in) {
        if (Objects.checkIndex(in.getByte(), PART + 1) == CLAIM) {
            return Optional.empty();
        }
        EpochPart part = new EpochPart(
                in.getLong(),
                in.getLong(),
                in.getCount(),
                in.getCount(),
                in.getByte() == 0 ? null : Catalog.readFrom(in),
                in);
        Objects.checkIndex(part.index, part.count);
        return Optional.of(part);
    }
}
