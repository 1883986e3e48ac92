package dev.plait.objects.internal.map;

import dev.plait.objects.Lease;
import dev.plait.objects.SharedSortedMap;
import dev.plait.objects.internal.Values;
import dev.plait.objects.internal.lease.Keeper;
import dev.plait.objects.internal.state.TreeRoot;
import dev.plait.objects.internal.tree.Forest;
import dev.plait.runtime.Bytes;
import dev.plait.runtime.CallContext;
import dev.plait.runtime.ClosedException;
import dev.plait.runtime.InterruptedCallException;
import dev.plait.runtime.KeyFormat;
import dev.plait.runtime.NoSuchObjectException;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.UnavailableException;
import dev.plait.runtime.View;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/**
 * The store's list of the map entries that are to go, at a time or with a lease. Each such entry bears a mark, which its
 * next write takes away, and it is deleted only if it still has the mark that is listed here.
 */
@Slf4j
public final class Expiries {
    public static final String NAME = "plait.expiries";

    private static final Duration MAX_TTL = Duration.ofDays(36_500);
    private static final long NO_LEASE = 0;
    private static final int PER_TRANSACTION = 64;
    private static final int TRANSACTIONS_PER_STEP = 64;

    private final Plait plait;
    private final SharedSortedMap<Slot, Boolean> sortedBySlot;

    // The expirer's alone.
    private final Map<String, Table<byte[], byte[]>> tables = new HashMap<>();
    private final Set<String> troubled = new HashSet<>();
    private Slot sweptThrough = Slot.first(NO_LEASE, 0);

    /** One of the lease and the time is 0, and together they are the mark. */
    record Slot(long lease, long dueMillis, String map, byte[] key) {
        static Slot first(long lease, long dueMillis) {
            return new Slot(lease, dueMillis, "", new byte[0]);
        }

        static Slot marked(Bytes mark, String map, byte[] key) {
            ByteBuffer numbers = ByteBuffer.wrap(mark.toArray());
            return new Slot(numbers.getLong(), numbers.getLong(), map, key);
        }

        Bytes mark() {
            return Bytes.of(ByteBuffer.allocate(2 * Long.BYTES)
                    .putLong(lease)
                    .putLong(dueMillis)
                    .array());
        }
    }

    public Expiries(Plait plait) {
        this.plait = plait;
        this.sortedBySlot = SharedSortedMap.open(plait, NAME, Slot.class, Boolean.class);
    }

    private static final class Holder {
        volatile @Nullable Expiries opened;
    }

    private static Expiries of(Plait plait) {
        Holder holder = plait.collectionSupport().attachment(Holder.class, Holder::new);
        Expiries expiries = holder.opened;
        if (expiries == null) {
            // The lease table's creation is what starts the server's expirer.
            Keeper.of(plait).table();
            expiries = plait.collectionSupport().outsideTransaction(() -> new Expiries(plait));
            holder.opened = expiries;
        }
        return expiries;
    }

    public static void set(Table<?, ?> table, byte[] key, Bytes value, Duration ttl) {
        if (ttl.isNegative() || ttl.isZero() || ttl.compareTo(MAX_TTL) > 0) {
            throw new PlaitException(
                    "An entry's time to live must be above zero and at most 100 years, and " + ttl + " is not.");
        }
        set(
                table,
                key,
                value,
                () -> new Slot(NO_LEASE, CallContext.now().plus(ttl).toEpochMilli(), table.forest.name(), key));
    }

    public static void set(Table<?, ?> table, byte[] key, Bytes value, Lease lease) {
        set(table, key, value, () -> {
            lease.check();
            return new Slot(lease.id(), 0, table.forest.name(), key);
        });
    }

    private static void set(Table<?, ?> table, byte[] key, Bytes value, Supplier<Slot> when) {
        Forest forest = table.forest;
        Expiries expiries = of(forest.plait());
        table.transact(() -> {
            // It never turns false again, so only the first such write has to depend on the root.
            if (!forest.plait().collectionSupport().withoutConflicts(forest.root::expires)) {
                if (!forest.catalog().indexes().isEmpty()) {
                    throw notWithIndexes(forest.name());
                }
                forest.root.allowExpiry();
            }
            Slot slot = when.get();
            Bytes old =
                    forest.plait().collectionSupport().<@Nullable Bytes>withoutConflicts(() -> table.tree.markOf(key));
            if (old != null) {
                expiries.sortedBySlot.delete(Slot.marked(old, forest.name(), key));
            }
            table.write(key, value);
            table.tree.mark(key, slot.mark());
            expiries.sortedBySlot.set(slot, table.kind == TreeRoot.OfSortedMap.class);
            return true;
        });
    }

    static PlaitException notWithIndexes(String map) {
        return new PlaitException(
                "'" + map
                        + "' cannot have both indexes and entries that expire, since the server that removes those cannot work out their index keys. Use two maps.");
    }

    /** Deletes what is due, and a few slots whose entries have been written again. Returns whether any is left. */
    public boolean step() {
        tables.clear();
        remove(Slot.first(NO_LEASE, 0), Slot.first(NO_LEASE, System.currentTimeMillis() + 1));
        for (Slot next = sortedBySlot.ceilingKey(Slot.first(NO_LEASE + 1, 0)); next != null; ) {
            Slot beyond = Slot.first(next.lease, 1);
            if (!Keeper.of(plait).table().isAlive(next.lease)) {
                remove(next, beyond);
            }
            next = sortedBySlot.ceilingKey(beyond);
        }
        List<Slot> swept = settle(sortedBySlot.tailMap(sweptThrough, false), false);
        sweptThrough = swept.isEmpty() ? Slot.first(NO_LEASE, 0) : swept.get(swept.size() - 1);
        return !sortedBySlot.isEmpty();
    }

    private void remove(Slot from, Slot to) {
        List<Slot> taken = settle(sortedBySlot.subMap(from, to), true);
        for (int i = 1; i < TRANSACTIONS_PER_STEP && taken.size() == PER_TRANSACTION; i++) {
            taken = settle(sortedBySlot.subMap(taken.get(taken.size() - 1), false, to, false), true);
        }
    }

    /** Takes the first slots of a range, and returns them. A map that cannot be read holds up no other. */
    private List<Slot> settle(Map<Slot, Boolean> range, boolean due) {
        List<Map.Entry<Slot, Boolean>> slots =
                range.entrySet().stream().limit(PER_TRANSACTION).toList();
        slots.stream().collect(Collectors.groupingBy(slot -> slot.getKey().map)).forEach((map, own) -> {
            try {
                plait.transact(() -> own.forEach(slot -> settle(slot.getKey(), slot.getValue(), due)));
                troubled.remove(map);
            } catch (ClosedException | InterruptedCallException | UnavailableException e) {
                throw e;
            } catch (PlaitException e) {
                if (troubled.add(map)) {
                    log.warn("Entries of '{}' cannot expire just now: {}", map, e.toString());
                }
            }
        });
        return slots.stream().map(Map.Entry::getKey).toList();
    }

    private void settle(Slot slot, boolean sorted, boolean due) {
        Table<byte[], byte[]> table = markedTable(slot, sorted);
        if (table != null && due) {
            table.tree.write(slot.key, null);
        }
        if (table == null || due) {
            sortedBySlot.delete(slot);
        }
    }

    /** The slot's map, or null if that no longer has the marked entry. */
    private @Nullable Table<byte[], byte[]> markedTable(Slot slot, boolean sorted) {
        Table<byte[], byte[]> table = tables.computeIfAbsent(sorted + slot.map, absent -> open(slot.map, sorted));
        try {
            return table != null && slot.mark().equals(table.tree.markOf(slot.key)) ? table : null;
        } catch (NoSuchObjectException e) {
            log.debug("'{}' has gone before its entries", slot.map, e);
            return null;
        }
    }

    /** It is opened in a snapshot, which never creates. */
    private @Nullable Table<byte[], byte[]> open(String name, boolean sorted) {
        String type = sorted ? "SharedSortedMap" : "SharedMap";
        if (plait.describe(name).filter(info -> info.storedAs().equals(type)).isEmpty()) {
            return null;
        }
        KeyFormat<byte[]> raw = plait.collectionSupport().encodedKeys();
        Class<? extends TreeRoot> kind = sorted ? TreeRoot.OfSortedMap.class : TreeRoot.OfMap.class;
        return plait.snapshot(() -> new Table<>(plait, name, kind, raw, Values.of(raw), View.remote()));
    }
}
