package dev.plait.block.internal.store;

import static java.util.Objects.requireNonNull;

import dev.plait.block.internal.device.Blocks;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The state that a family's journal describes: its layers, and what each has. Every change goes through {@link #reshape},
 * {@link #put} or {@link #empty}, which add its record to those that await a commit. It belongs to the family's loop.
 */
final class Tree implements AutoCloseable {
    private final SlotTable table = new SlotTable();
    private final TreeMap<Integer, Layer> layers = new TreeMap<>();
    private final ArrayDeque<Layer> dropped = new ArrayDeque<>();
    private final Extents extents;
    private Shape shape = Shape.empty();
    private int lastLayer;

    /** A layer whose parent has no other child. */
    private @Nullable Layer heir;

    /** During a replay the records mention extents that have since been put to other uses. */
    private boolean replaying;

    final ByteBuf records = Unpooled.buffer();

    /** While the family migrates. */
    @Nullable
    Departure departure;

    /** While another gateway fills it. */
    boolean arriving;

    Tree(Extents extents) {
        this.extents = extents;
    }

    void replay(Medium medium) {
        replaying = true;
        Records.Reader reader = new Records.Reader() {
            @Override
            public void onShape(Shape next) {
                reshape(next);
                while (!dropped.isEmpty()) {
                    releaseSome();
                }
            }

            @Override
            public void onPut(int layer, long block, Slot slot) {
                put(layer(layer), block, slot);
            }

            @Override
            public void onEmpty(int layer, long first, int count, boolean holes) {
                empty(layer(layer), first, count, holes);
            }
        };
        medium.replay(commit -> {
            Records.read(commit, reader);
            records.clear();
        });
        replaying = false;
        for (Layer layer : layers.values()) {
            layer.regions.forEach((start, region) -> region.data.stream()
                    .forEach(i -> extents.adopt(table.get(region, i).location(), start + i)));
        }
        medium.keepOnly(extents.numbers());
    }

    Shape shape() {
        return shape;
    }

    NavigableMap<Integer, Layer> layers() {
        return layers;
    }

    Layer layer(int id) {
        return requireNonNull(layers.get(id), "layer");
    }

    /** What a layer and its ancestors have for a block, or null for zeroes. */
    @Nullable
    Slot find(Layer top, long block) {
        int index = Region.indexOf(block);
        for (Layer layer = top; layer != null; layer = layer.parent) {
            Region region = layer.regionOf(block);
            if (region != null && region.has(index)) {
                return region.data.get(index) ? table.get(region, index) : null;
            }
        }
        return null;
    }

    /** What the layer itself has. */
    @Nullable
    Slot own(Layer layer, long block) {
        Region region = layer.regionOf(block);
        return region != null && region.data.get(Region.indexOf(block))
                ? table.get(region, Region.indexOf(block))
                : null;
    }

    void put(Layer layer, long block, Slot slot) {
        move(layer, block, slot);
        if (departure != null) {
            departure.mark(layer, block, 1);
        }
    }

    /** Like {@link #put}, for the same bytes in another place. */
    void move(Layer layer, long block, Slot slot) {
        Region region = layer.regions.computeIfAbsent(Region.startOf(block), start -> table.newRegion());
        int index = Region.indexOf(block);
        if (!replaying) {
            extents.use(slot.location(), block);
            if (region.data.get(index)) {
                extents.release(table.get(region, index).location());
            }
        }
        table.put(region, index, slot);
        region.holes.clear(index);
        Records.put(records, layer.id, block, slot);
    }

    /** Takes the data from a run within one region, and leaves holes or nothing. */
    void empty(Layer layer, long first, int count, boolean holes) {
        erase(layer, first, count, holes);
        Records.empty(records, layer.id, first, count, holes);
        if (departure != null) {
            departure.mark(layer, first, count);
        }
    }

    private void erase(Layer layer, long first, int count, boolean holes) {
        Region region = layer.regions.computeIfAbsent(Region.startOf(first), start -> table.newRegion());
        int from = Region.indexOf(first);
        for (int i = region.data.nextSetBit(from); i >= 0 && i < from + count; i = region.data.nextSetBit(i + 1)) {
            if (!replaying) {
                extents.release(table.get(region, i).location());
            }
            table.remove(region, i);
        }
        region.holes.set(from, from + count, holes);
        if (region.data.isEmpty() && region.holes.isEmpty()) {
            layer.regions.remove(Region.startOf(first));
        }
    }

    void reshape(Shape next) {
        shape = next;
        layers.values().removeIf(layer -> !next.parents().containsKey(layer.id) && dropped.add(layer));
        next.parents().keySet().forEach(id -> layers.computeIfAbsent(id, Layer::new));
        Map<Integer, Integer> children = new HashMap<>();
        next.parents().forEach((id, parent) -> {
            layer(id).parent = layers.get(parent);
            children.merge(parent, 1, Integer::sum);
            lastLayer = Math.max(lastLayer, id);
        });
        heir = layers.values().stream()
                .filter(layer -> layer.parent != null && children.getOrDefault(layer.parent.id, 0) == 1)
                .findFirst()
                .orElse(null);
        Records.shape(records, next);
    }

    /** Makes the first region that has data in a range of a volume read as zeroes there, and returns where to go on. */
    long discardSome(Layer head, long first, long endExclusive) {
        long start = head.nextRegion(first);
        if (start >= endExclusive) {
            return endExclusive;
        }
        long from = Math.max(first, start);
        long to = Math.min(endExclusive, start + Region.BLOCKS);
        if (head.regions.containsKey(start)) {
            empty(head, from, (int) (to - from), false);
        }
        BitSet beneath = head.visible(start).get((int) (from - start), (int) (to - start));
        Region.forEachRun(from, beneath, (block, count) -> empty(head, block, count, true));
        return to;
    }

    void apply(Change change) {
        Shape next = shape.next();
        if (change instanceof Change.Create create) {
            next.heads().put(create.volume(), new Shape.Head(addLayer(next, 0), create.sizeBytes()));
        } else if (change instanceof Change.Fork fork) {
            Shape.Head source = requireNonNull(next.heads().get(fork.source()));
            Layer head = layer(source.layer());
            int shared = head.id;
            if (head.regions.isEmpty() && head.parent != null) {
                // Nothing has been written since the last fork, so the tree need not get deeper.
                shared = head.parent.id;
            } else {
                next.heads().put(fork.source(), new Shape.Head(addLayer(next, shared), source.sizeBytes()));
            }
            next.heads().put(fork.volume(), new Shape.Head(addLayer(next, shared), source.sizeBytes()));
        } else if (change instanceof Change.Resize resize) {
            int head = requireNonNull(next.heads().get(resize.volume())).layer();
            for (long block = Blocks.covering(resize.sizeBytes()); block < Long.MAX_VALUE; ) {
                block = discardSome(layer(head), block, Long.MAX_VALUE);
            }
            next.heads().put(resize.volume(), new Shape.Head(head, resize.sizeBytes()));
        } else if (change instanceof Change.Drop drop) {
            int layer = requireNonNull(next.heads().remove(drop.volume())).layer();
            while (layer != 0 && !next.parents().containsValue(layer)) {
                layer = requireNonNull(next.parents().remove(layer));
            }
        }
        reshape(next);
    }

    private int addLayer(Shape next, int parent) {
        next.parents().put(++lastLayer, parent);
        return lastLayer;
    }

    /** Whether a removed volume has left something for {@link #tidySome}. */
    boolean isUntidy() {
        return !dropped.isEmpty() || (heir != null && departure == null && !arriving);
    }

    /** Deals with one region. No volume sees a difference. */
    void tidySome() {
        if (!dropped.isEmpty()) {
            releaseSome();
        } else if (heir != null) {
            inheritSome(heir, requireNonNull(heir.parent));
        }
    }

    private void releaseSome() {
        Layer layer = dropped.element();
        if (layer.regions.isEmpty()) {
            dropped.remove();
        } else {
            erase(layer, layer.regions.firstKey(), Region.BLOCKS, false);
        }
    }

    /** Slots go from the parent to the child, since the parent takes no writes and so runs out. */
    private void inheritSome(Layer child, Layer parent) {
        Map.Entry<Long, Region> first = parent.regions.firstEntry();
        if (first == null) {
            Shape next = shape.copy();
            next.parents().put(child.id, requireNonNull(next.parents().remove(parent.id)));
            reshape(next);
            return;
        }
        long start = first.getKey();
        Region from = first.getValue();
        Region to = child.regions.get(start);
        BitSet wanted = from.used();
        if (to != null) {
            wanted.andNot(to.used());
        }
        wanted.stream().filter(from.data::get).forEach(i -> put(child, start + i, table.get(from, i)));
        wanted.andNot(from.data);
        Region.forEachRun(start, wanted, (block, count) -> empty(child, block, count, true));
        empty(parent, start, Region.BLOCKS, false);
    }

    /** Says again what a layer has in a region. */
    void restate(Layer layer, long start, Region region) {
        region.data.stream().forEach(i -> Records.put(records, layer.id, start + i, table.get(region, i)));
        Region.forEachRun(start, region.holes, (block, count) -> Records.empty(records, layer.id, block, count, true));
    }

    @Override
    public void close() {
        table.close();
    }
}
