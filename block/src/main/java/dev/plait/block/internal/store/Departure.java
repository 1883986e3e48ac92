package dev.plait.block.internal.store;

import dev.plait.block.internal.device.Blocks;
import dev.plait.block.internal.device.Status;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * What a migration has still to send. At first that is everything, and each change adds to it. It goes in
 * <em>parcels</em>: the length of some {@link Records}, those records, and then a block for each PUT among them.
 */
final class Departure {
    /** Regions take turns, so that a busy one holds up no other. */
    private final Map<Place, BitSet> unsent = new LinkedHashMap<>();

    private final Tree tree;
    private boolean sentShape;
    long unsentBlocks;

    private record Place(Layer layer, long start) {}

    Departure(Tree tree) {
        this.tree = tree;
        for (Layer layer : tree.layers().values()) {
            layer.regions.forEach((start, region) ->
                    Region.forEachRun(start, region.used(), (first, count) -> mark(layer, first, count)));
        }
    }

    void mark(Layer layer, long first, int count) {
        BitSet blocks = unsent.computeIfAbsent(new Place(layer, Region.startOf(first)), place -> new BitSet());
        unsentBlocks -= blocks.cardinality();
        blocks.set(Region.indexOf(first), Region.indexOf(first) + count);
        unsentBlocks += blocks.cardinality();
    }

    /** Packs the next parcel. It is the callback's to release, if the status is good. */
    void pack(Fetcher fetcher, BiConsumer<Status, ByteBuf> done) {
        ByteBuf records = Unpooled.buffer().writeInt(0);
        if (!sentShape) {
            Records.shape(records, tree.shape());
            sentShape = true;
        }
        List<Slot> slots = new ArrayList<>();
        Iterator<Map.Entry<Place, BitSet>> places = unsent.entrySet().iterator();
        for (int taken = 0; taken < Family.PARCEL_BLOCKS && places.hasNext(); places.remove()) {
            Map.Entry<Place, BitSet> next = places.next();
            Layer layer = next.getKey().layer;
            long start = next.getKey().start;
            Region region = layer.regions.get(start);
            for (int index : next.getValue().stream().toArray()) {
                Slot slot = tree.own(layer, start + index);
                if (slot == null) {
                    Records.empty(records, layer.id, start + index, 1, region != null && region.has(index));
                } else {
                    Records.put(records, layer.id, start + index, slot);
                    slots.add(slot);
                }
                unsentBlocks--;
                taken++;
            }
        }
        records.setInt(0, records.readableBytes() - Integer.BYTES);
        ByteBuf blocks = slots.isEmpty() ? Unpooled.EMPTY_BUFFER : Blocks.allocate(slots.size());
        fetcher.fetch(slots.toArray(Slot[]::new), blocks, status -> {
            records.writeBytes(blocks);
            blocks.release();
            done.accept(status, records);
        });
    }

    /** Takes a parcel into the tree at the other end. Checksums come as they were, and so cover the journey too. */
    static void unpack(ByteBuf parcel, Tree tree, Appender appender, Consumer<Status> done) {
        ByteBuf records = parcel.readSlice(parcel.readInt());
        Appender.Placed enter = (status, locations, addresses) -> {
            if (status == Status.OK) {
                Records.read(records, new Records.Reader() {
                    private int next;

                    @Override
                    public void onShape(Shape shape) {
                        tree.reshape(shape);
                    }

                    @Override
                    public void onPut(int layer, long block, Slot slot) {
                        tree.put(tree.layer(layer), block, slot.movedTo(locations[next], addresses[next]));
                        next++;
                    }

                    @Override
                    public void onEmpty(int layer, long first, int count, boolean holes) {
                        tree.empty(tree.layer(layer), first, count, holes);
                    }
                });
            }
            done.accept(status);
        };
        if (parcel.isReadable()) {
            appender.append(parcel.slice(), parcel.readableBytes() / Blocks.SIZE, enter);
        } else {
            enter.accept(Status.OK, new long[0], new long[0]);
        }
    }
}
