package dev.plait.server.internal.recover;

import dev.plait.logunit.internal.store.StoreException;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.Member;
import dev.plait.protocol.internal.layout.Ranges.Range;
import dev.plait.protocol.internal.layout.Shards;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.runtime.StorageException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Merges surviving data directories into one log, in one pass and in bounded memory.
 *
 * <pre>
 * an address that is               and                                                 is
 * on some survivor                 not beyond the end of the epoch that wrote it       kept
 * on none, at or below a mark      survivors vouch for its stripe, or all partitions   trimmed
 * on none, above every mark        an intact replica of its stripe is among them       the end of the log
 * on none                          otherwise                                           missing
 * </pre>
 */
public final class Salvage {
    /**
     * What became of the log.
     *
     * @param epoch the newest that any survivor knows
     * @param committed the highest mark that any knows; entries from there to {@code end} may never have been acknowledged
     * @param absent the nodes of that epoch whose directories were not given
     * @param endWitnessed whether an undamaged survivor would have the entry after {@code end}, had that epoch committed one
     * @param newCluster null if nothing was written
     */
    public record Report(
            UUID cluster,
            long epoch,
            long entries,
            long missing,
            long committed,
            long end,
            List<Endpoint> absent,
            boolean endWitnessed,
            @Nullable UUID newCluster) {}

    private final List<Survivor> survivors;
    private final Layout newest;
    private final Consumer<Range> onMissing;
    private final long committed;
    private final long end;
    private long entries;
    private long missing;
    private @Nullable Range run;

    private Salvage(List<Survivor> survivors, Consumer<Range> onMissing) {
        this.survivors = survivors;
        this.onMissing = onMissing;
        this.newest = newestLayout(survivors);
        survivors.forEach(survivor -> survivor.dropVoid(newest));
        this.committed = Math.max(newest.startMark(), highest(survivor -> survivor.mark));
        this.end = findEnd();
    }

    /**
     * Reads the directories, which it leaves as they are, and reports each run of missing addresses in order.
     *
     * @param target an empty or new directory for the merged store, or null to write nothing
     */
    public static Report run(List<Path> directories, @Nullable Path target, Consumer<Range> onMissing) {
        List<Survivor> survivors = new ArrayList<>();
        try {
            if (target != null) {
                requireEmpty(target, directories);
            }
            directories.stream()
                    .map(path -> path.toAbsolutePath().normalize())
                    .distinct()
                    .forEach(path -> survivors.add(Survivor.open(path)));
            return new Salvage(survivors, onMissing).into(target);
        } catch (StoreException e) {
            throw new StorageException(String.valueOf(e.getMessage()), e);
        } finally {
            survivors.forEach(Survivor::close);
        }
    }

    private static void requireEmpty(Path target, List<Path> directories) {
        Path absolute = target.toAbsolutePath().normalize();
        if (directories.stream()
                .anyMatch(path -> absolute.startsWith(path.toAbsolutePath().normalize()))) {
            throw new StoreException(target + " is, or lies in, a survivor. Give a new directory elsewhere.");
        }
        NewStore.requireUnused(target);
    }

    private static Layout newestLayout(List<Survivor> survivors) {
        Survivor newest = Collections.max(survivors, Comparator.comparingLong(survivor -> survivor.layout.epoch()));
        for (Survivor other : survivors) {
            if (!other.layout.cluster().equals(newest.layout.cluster())) {
                throw new StoreException(other.path + " belongs to cluster " + other.layout.cluster() + ", and "
                        + newest.path + " to cluster " + newest.layout.cluster() + ". Leave one of them out.");
            }
            if (!other.layout
                    .ends()
                    .equals(newest.layout.ends().subList(0, other.layout.ends().size()))) {
                throw diverged(other.path + " and " + newest.path + " disagree on where an epoch ended");
            }
        }
        return newest.layout;
    }

    private static StoreException diverged(String how) {
        return new StoreException(how + ": they are copies that have been used apart. Leave one of them out.");
    }

    private long highest(ToLongFunction<Survivor> measure) {
        return survivors.stream().mapToLong(measure).max().orElseThrow();
    }

    private long findEnd() {
        long last = highest(Survivor::lastAddress);
        long kept = committed;
        for (long next = committed + 1; next <= last; next++) {
            long address = next;
            if (survivors.stream().anyMatch(survivor -> survivor.holds(address))) {
                kept = address;
            } else if (isWitnessed(address)) {
                break;
            }
        }
        return kept;
    }

    private boolean isWitnessed(long address) {
        return survivors.stream().anyMatch(survivor -> survivor.witnesses(newest, address));
    }

    private Report into(@Nullable Path target) {
        UUID newCluster = null;
        if (target == null) {
            merge((page, through) -> {});
        } else {
            try (NewStore store = NewStore.create(target)) {
                survivors.forEach(survivor -> survivor.forEachPageOfTrims(trims -> store.trim(trims, end)));
                merge(store::append);
                newCluster = store.finish(Math.max(newest.commitMillis(), highest(survivor -> survivor.commitMillis)));
            }
        }
        List<Endpoint> absent = newest.roster().stream()
                .filter(member -> newest.shardsOf(member.id()) != 0)
                .filter(member -> survivors.stream().noneMatch(survivor -> survivor.id.equals(member.id())))
                .map(Member::address)
                .toList();
        return new Report(
                newest.cluster(),
                newest.epoch(),
                entries,
                missing,
                committed,
                end,
                absent,
                isWitnessed(end + 1),
                newCluster);
    }

    private void merge(ObjLongConsumer<List<Entry>> sink) {
        for (long after = 0; after < end; ) {
            long through = end;
            for (Survivor survivor : survivors) {
                through = Math.min(through, survivor.readPast(after));
            }
            SortedMap<Long, Entry> page = union(through);
            for (long address : page.keySet()) {
                judgeAbsent(after + 1, address - 1);
                after = address;
            }
            judgeAbsent(after + 1, through);
            after = through;
            entries += page.size();
            sink.accept(List.copyOf(page.values()), through);
        }
        if (run != null) {
            onMissing.accept(run);
        }
    }

    private SortedMap<Long, Entry> union(long through) {
        SortedMap<Long, Entry> page = new TreeMap<>();
        for (Survivor survivor : survivors) {
            for (Entry entry : survivor.take(through)) {
                Entry other = page.put(entry.address(), entry);
                if (other != null && !other.origin().equals(entry.origin())) {
                    throw diverged(survivor.path + " and another directory differ at address " + entry.address());
                }
            }
        }
        return page;
    }

    /** A long stretch that was trimmed takes one step. */
    private void judgeAbsent(long first, long last) {
        for (long address = first; address <= last; address++) {
            long vouched = 0;
            long through = last;
            for (Survivor survivor : survivors) {
                vouched |= survivor.vouchesAt(address);
                through = Math.min(through, survivor.vouchesThrough(address));
            }
            if (Shards.derivableFrom(vouched) == Shards.ALL) {
                address = through;
            } else if ((vouched & Shards.ofAddress(address)) == 0) {
                noteMissing(address);
            }
        }
    }

    private void noteMissing(long address) {
        missing++;
        if (run != null && run.through() != address - 1) {
            onMissing.accept(run);
            run = null;
        }
        run = new Range(run == null ? address - 1 : run.after(), address);
    }
}
