package dev.plait.block.internal.store;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.PlaitException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import net.openhft.chronicle.map.ChronicleMap;

/**
 * A family's virtual-to-physical map, off the heap. It is a cache of the journal, and belongs to the family's loop.
 *
 * <p>A Chronicle Map cannot grow, so there are several, the <em>shelves</em>. All slots of a {@link Region} are on one, and
 * a region that finds its shelf full moves to another.
 */
public final class SlotTable implements AutoCloseable {
    /** What Chronicle Map needs of the JVM. */
    public static final List<String> JVM_OPTIONS = List.of(
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            "--add-opens=java.base/java.lang.reflect=ALL-UNNAMED",
            "--add-exports=java.base/sun.nio.ch=ALL-UNNAMED",
            "--add-exports=java.base/jdk.internal.ref=ALL-UNNAMED",
            "--add-exports=jdk.compiler/com.sun.tools.javac.file=ALL-UNNAMED");

    private static final int SLOT_BYTES = 28;
    private static final int FIRST_SHELF = 1 << 12;
    private static final int LARGEST_SHELF = 1 << 20;

    static {
        System.setProperty("chronicle.analytics.disable", "true");
        System.setProperty("chronicle.announcer.disable", "true");
    }

    private final List<Shelf> shelves = new ArrayList<>();
    private final byte[] scratch = new byte[SLOT_BYTES];
    private final ByteBuffer fields = ByteBuffer.wrap(scratch);
    private long regions;

    static final class Shelf {
        private final ChronicleMap<Long, byte[]> slots;
        private int room;

        private Shelf(int capacity) {
            room = capacity;
            slots = ChronicleMap.of(Long.class, byte[].class)
                    .constantValueSizeBySample(new byte[SLOT_BYTES])
                    .entries(capacity)
                    // With one segment the capacity is exact, and only one thread comes here.
                    .actualSegments(1)
                    .putReturnsNull(true)
                    .removeReturnsNull(true)
                    .create();
        }
    }

    /** Loads Chronicle Map, which would otherwise hold up a loop for a second. */
    public static void prepare() {
        Module base = Object.class.getModule();
        Module own = ChronicleMap.class.getModule();
        if (!base.isOpen("java.lang", own)
                || !base.isOpen("java.lang.reflect", own)
                || !base.isExported("sun.nio.ch", own)
                || !base.isExported("jdk.internal.ref", own)) {
            throw new PlaitException(
                    "A gateway keeps its maps in Chronicle Map. Start it with bin/plait, or give a JDK these options: "
                            + String.join(" ", JVM_OPTIONS));
        }
        try (SlotTable table = new SlotTable()) {
            table.put(table.newRegion(), 0, new Slot(0, 0, 0, 0));
        }
    }

    Region newRegion() {
        return new Region(regions++ * Region.BLOCKS);
    }

    /** The region must have data there. */
    Slot get(Region region, int index) {
        byte[] found = requireNonNull(requireNonNull(region.shelf).slots.getUsing(region.firstKey + index, scratch));
        ByteBuffer in = ByteBuffer.wrap(found);
        return new Slot(in.getLong(0), in.getLong(8), in.getInt(16), in.getLong(20));
    }

    void put(Region region, int index, Slot slot) {
        if (!region.data.get(index)) {
            Shelf shelf = region.shelf == null || region.shelf.room == 0 ? move(region) : region.shelf;
            shelf.room--;
            region.data.set(index);
        }
        fields.putLong(0, slot.location())
                .putLong(8, slot.address())
                .putInt(16, slot.checksum())
                .putLong(20, slot.metadata());
        requireNonNull(region.shelf).slots.put(region.firstKey + index, scratch);
    }

    void remove(Region region, int index) {
        Shelf shelf = requireNonNull(region.shelf);
        shelf.slots.remove(region.firstKey + index);
        shelf.room++;
        region.data.clear(index);
    }

    private Shelf move(Region region) {
        Shelf to = roomyShelf();
        Shelf from = region.shelf;
        if (from != null) {
            region.data.stream().forEach(index -> {
                long key = region.firstKey + index;
                to.slots.put(key, from.slots.getUsing(key, scratch));
                from.slots.remove(key);
                to.room--;
                from.room++;
            });
        }
        region.shelf = to;
        return to;
    }

    private Shelf roomyShelf() {
        Shelf best = shelves.stream()
                .max(Comparator.comparingInt(shelf -> shelf.room))
                .orElse(null);
        if (best == null || best.room < 4 * Region.BLOCKS) {
            best = new Shelf(Math.min(LARGEST_SHELF, FIRST_SHELF << Math.min(16, 2 * shelves.size())));
            shelves.add(best);
        }
        return best;
    }

    @Override
    public void close() {
        shelves.forEach(shelf -> shelf.slots.close());
        shelves.clear();
    }
}
