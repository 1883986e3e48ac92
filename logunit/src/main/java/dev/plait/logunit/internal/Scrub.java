package dev.plait.logunit.internal;

import dev.plait.logunit.internal.store.EntryStore;
import dev.plait.logunit.internal.store.Pace;
import dev.plait.protocol.internal.layout.Shards;
import dev.plait.protocol.internal.seam.Loop;
import java.time.Duration;
import java.util.function.LongConsumer;
import lombok.RequiredArgsConstructor;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/**
 * Reads the whole log again and again, so that damage is found while other copies are still intact. Owned by the node's loop.
 * A pass is not resumed after a restart.
 */
@Slf4j
@RequiredArgsConstructor
public final class Scrub {
    private static final Duration FIRST_PASS = Duration.ofHours(1);
    private static final int NAMED_PER_PASS = 10;

    /** How far it jumps where not even an index can be read. */
    private static final int SKIPPED_ADDRESSES = 4096;

    private final Loop loop;
    private final EntryStore store;

    /** Null where there is no other copy. */
    private final @Nullable Damage damage;

    private final Duration interval;

    private boolean stopped;
    private long found;
    private long foundBefore;
    private long passes;

    public void start() {
        loop.schedule(Math.min(FIRST_PASS.toNanos(), interval.toNanos()), this::begin);
    }

    public void stop() {
        stopped = true;
    }

    public long passes() {
        return passes;
    }

    /** The damaged entries that are known and not repaired. */
    public long damagedEntries() {
        return (damage == null ? 0 : damage.size()) + Math.max(found, foundBefore);
    }

    private void begin() {
        step(0, store.mark());
    }

    private void step(long after, long through) {
        if (stopped) {
            return;
        }
        if (after >= through) {
            passes++;
            foundBefore = found;
            found = 0;
            loop.schedule(interval.toNanos(), this::begin);
            return;
        }
        long start = loop.nanos();
        LongConsumer next =
                done -> loop.schedule(store.pace().restAfter(Pace.Task.SCRUBBING, start), () -> step(done, through));
        store.scan(
                Shards.ALL,
                after,
                through,
                new ScanReader(
                        scan -> {
                            scan.damaged().forEach(this::report);
                            next.accept(scan.through());
                        },
                        () -> {
                            found++;
                            next.accept(after + SKIPPED_ADDRESSES);
                        }));
    }

    private void report(long address) {
        if (damage != null) {
            damage.report(address);
        } else if (found++ < NAMED_PER_PASS) {
            log.error(
                    "The entry at address {} is damaged, and has no other copy. Check the disk, and restore from a backup.",
                    address);
        }
    }
}
