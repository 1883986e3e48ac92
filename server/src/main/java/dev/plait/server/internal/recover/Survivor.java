package dev.plait.server.internal.recover;

import dev.plait.logunit.internal.index.TrimFeed;
import dev.plait.logunit.internal.store.EntryStore;
import dev.plait.logunit.internal.store.Holdings;
import dev.plait.logunit.internal.store.Scan;
import dev.plait.logunit.internal.store.StoreException;
import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.Trim;
import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.layout.Shards;
import dev.plait.protocol.internal.message.NodeMessage.Trust;
import dev.plait.server.internal.Directories;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;

/** One surviving data directory, read from its first address to its last. */
final class Survivor implements AutoCloseable {
    final Path path;
    final NodeId id;
    final Layout layout;
    final long mark;
    final long commitMillis;
    final Holdings holdings;

    private final BlockingStore store;
    private final NavigableMap<Long, Entry> held = new TreeMap<>();
    private final NavigableMap<Long, Entry> page = new TreeMap<>();
    private final NavigableSet<Long> damaged = new TreeSet<>();
    private long scanned;

    private Survivor(Path path, BlockingStore store) {
        byte[] stored = store.directory().layoutCell().read();
        if (stored == null) {
            throw new StoreException(
                    path + " has no layout: it never joined a cluster, is a mirror or an unfinished restore,"
                            + " or has lost its plait.layout files. Leave it out; plait fsck shows whether it holds data.");
        }
        this.path = path;
        this.store = store;
        this.id = new NodeId(store.directory().incarnation());
        this.layout = Layout.decode(stored);
        this.mark = store.get(EntryStore::mark);
        this.commitMillis = store.get(EntryStore::lastCommitMillis);
        this.holdings = store.get(EntryStore::holdings);
        store.get(EntryStore::held).forEach(entry -> held.put(entry.address(), entry));
    }

    static Survivor open(Path path) {
        if (!NewStore.existsIn(path)) {
            throw new StoreException(path + " is not a Plait data directory. Check the path, or leave it out.");
        }
        BlockingStore store = BlockingStore.open(new ShadowDisk(Directories.openToRead(path)), true);
        try {
            return new Survivor(path, store);
        } catch (RuntimeException e) {
            store.close();
            throw e instanceof MalformedException
                    ? new StoreException("The layout in " + path + " has " + e.getMessage() + ". Use a newer Plait.")
                    : e;
        }
    }

    /** Forgets what its epochs wrote beyond their ends. */
    void dropVoid(Layout newest) {
        held.values()
                .removeIf(entry -> entry.address() > newest.endOf(entry.origin().epoch()));
    }

    long lastAddress() {
        return held.isEmpty() ? mark : held.lastKey();
    }

    boolean holds(long address) {
        return held.containsKey(address);
    }

    /** Whether it would have an entry at this address above all marks, had the newest epoch committed one. */
    boolean witnesses(Layout newest, long address) {
        return holdings.epoch() == newest.epoch()
                && holdings.trust() == Trust.INTACT
                && (newest.shardsOf(id) & Shards.ofAddress(address)) != 0;
    }

    void forEachPageOfTrims(Consumer<List<Trim>> consumer) {
        TrimFeed.Page trims = new TrimFeed.Page(List.of(), -1, true);
        while (trims.more()) {
            long cursor = trims.cursor();
            trims = store.get(source -> source.trimsAfter(cursor));
            consumer.accept(trims.trims());
        }
    }

    /** Reads on, if it has to, to beyond {@code after}. Returns the address through which it has read. */
    long readPast(long after) {
        damaged.headSet(after, true).clear();
        while (scanned <= after) {
            if (scanned >= mark) {
                page.putAll(held);
                scanned = Long.MAX_VALUE;
            } else {
                Scan scan = store.scan(scanned, mark);
                scan.entries().forEach(entry -> page.put(entry.address(), entry));
                damaged.addAll(scan.damaged());
                scanned = scan.through();
            }
        }
        return scanned;
    }

    /** Hands over the entries that it has read, up to an address. */
    List<Entry> take(long through) {
        Collection<Entry> due = page.headMap(through, true).values();
        List<Entry> entries = List.copyOf(due);
        due.clear();
        return entries;
    }

    /** The shards in which its having no entry at this address, which it has read, means that the entry was trimmed. */
    long vouchesAt(long address) {
        return address > mark || damaged.contains(address) ? 0 : holdings.completeAt(address);
    }

    /** The last address to which what it vouches for at this one goes on. */
    long vouchesThrough(long address) {
        long shards = vouchesAt(address);
        if (shards == 0) {
            return Long.MAX_VALUE;
        }
        long nextDamage = Objects.requireNonNullElse(damaged.ceiling(address), Long.MAX_VALUE);
        return Math.min(Math.min(mark, nextDamage - 1), holdings.completeThrough(shards, address - 1));
    }

    @Override
    public void close() {
        store.close();
    }
}
