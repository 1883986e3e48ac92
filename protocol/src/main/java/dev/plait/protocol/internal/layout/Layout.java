package dev.plait.protocol.internal.layout;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.bytes.MalformedException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * The roles of one epoch, and where every earlier epoch ended. Epoch 0 is the empty log before the first start.
 *
 * @param stripes the log replicas of each stripe of the addresses
 * @param partitions the stream replicas of each partition of the streams
 * @param ends the last address of each earlier epoch, by epoch; what an epoch wrote beyond its end is void
 */
public record Layout(NodeId sequencer, List<List<NodeId>> stripes, List<List<NodeId>> partitions, List<Long> ends) {
    private static final int FORMAT_VERSION = 1;

    public static Layout founding(NodeId only) {
        return new Layout(only, List.of(List.of(only)), List.of(List.of(only)), List.of());
    }

    public long epoch() {
        return ends.size();
    }

    /** The last address of an epoch, which is unbounded for one that has not ended. */
    public long endOf(long epoch) {
        return epoch < ends.size() ? ends.get((int) epoch) : Long.MAX_VALUE;
    }

    /** The mark with which this epoch begins. */
    public long startMark() {
        return ends.isEmpty() ? 0 : ends.get(ends.size() - 1);
    }

    /** The same roles in the next epoch. */
    public Layout next(long end) {
        if (end < startMark()) {
            throw new IllegalStateException("Epoch " + epoch() + " cannot end at " + end + ", before it began");
        }
        List<Long> longer = new ArrayList<>(ends);
        longer.add(end);
        return new Layout(sequencer, stripes, partitions, List.copyOf(longer));
    }

    public Set<NodeId> members() {
        Set<NodeId> members = new LinkedHashSet<>(List.of(sequencer));
        stripes.forEach(members::addAll);
        partitions.forEach(members::addAll);
        return members;
    }

    public List<NodeId> logReplicas(long address) {
        return stripes.get(Math.floorMod(address, stripes.size()));
    }

    public List<NodeId> streamReplicas(long streamHash) {
        return partitions.get(Math.floorMod(streamHash, partitions.size()));
    }

    /** {@code version sequencer stripes partitions ends}, where each list begins with its length. */
    public byte[] encode() {
        BiConsumer<ByteWriter, List<NodeId>> group = (w, nodes) -> w.list(nodes, (o, n) -> o.uuid(n.incarnation()));
        return new ByteWriter()
                .varLong(FORMAT_VERSION)
                .uuid(sequencer.incarnation())
                .list(stripes, group)
                .list(partitions, group)
                .list(ends, ByteWriter::varLong)
                .toArray();
    }

    public static Layout decode(byte[] bytes) {
        ByteReader in = new ByteReader(bytes);
        long version = in.varLong();
        if (version != FORMAT_VERSION) {
            throw new MalformedException("layout format " + version + ", where this Plait reads " + FORMAT_VERSION);
        }
        Function<ByteReader, List<NodeId>> group = r -> r.list(n -> new NodeId(n.uuid()));
        Layout layout = new Layout(new NodeId(in.uuid()), in.list(group), in.list(group), in.list(ByteReader::varLong));
        in.expectEnd();
        return layout;
    }
}
