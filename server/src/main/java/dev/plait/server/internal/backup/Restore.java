package dev.plait.server.internal.backup;

import dev.plait.logunit.internal.store.StoreException;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.entry.Trim;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.StorageException;
import dev.plait.server.internal.recover.NewStore;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import lombok.RequiredArgsConstructor;

/** Makes a new store of backups. It reads them twice, so that nothing is written unless all that it needs is intact. */
@RequiredArgsConstructor
public final class Restore {
    private final Chain chain;
    private final Consumer<Progress> progress;

    /** The new store's id, and the address at which its log ends. */
    public record Result(UUID cluster, long address) {}

    public Result toEnd(Path directory) {
        return toAddress(chain.last().through(), directory);
    }

    public Result toAddress(long address, Path directory) {
        return into(directory, () -> {
            needs(address).replay("verifying", link -> new Timeline(Instant.MAX), progress);
            return address;
        });
    }

    /** With every write that was committed by then. */
    public Result toTime(Instant time, Path directory) {
        return into(directory, () -> {
            Timeline timeline = new Timeline(time);
            chain.replay("verifying", link -> timeline, progress);
            Contents last = chain.last();
            if (!timeline.hasLaterEntry() && time.isAfter(last.asOf())) {
                throw new PlaitException("The backup ends at " + last.asOf() + ", before " + time
                        + ". Add the later incremental backups, or give no time to restore all of it.");
            }
            long address = timeline.address(last.through()).orElse(-1);
            if (address == 0) {
                throw new PlaitException("The store had no write by " + time + ". Check the time and its zone.");
            } else if (chain.upTo(address) == null) {
                throw trimmed("at " + time);
            }
            return address;
        });
    }

    private Chain needs(long address) {
        Chain needed = chain.upTo(address);
        if (address > chain.last().through()) {
            throw new PlaitException(
                    "The backup ends at address " + chain.last().through() + ", before " + address
                            + ". Add the later incremental backups, or give no address to restore all of it.");
        } else if (needed == null) {
            throw trimmed("at address " + address);
        }
        return needed;
    }

    private PlaitException trimmed(String when) {
        return new PlaitException("The store's state " + when
                + " had been trimmed by the time of the backup. These addresses" + " can be restored: "
                + Chain.describePoints(
                        chain.links().stream().map(Chain.Link::contents).toList()) + ".");
    }

    private Result into(Path directory, LongSupplier verify) {
        try {
            NewStore.requireUnused(directory);
            long address = verify.getAsLong();
            try (NewStore store = NewStore.create(directory)) {
                needs(address)
                        .replay("restoring", link -> new Cut(store, address, address > link.wholeThrough()), progress);
                return new Result(store.finish(0), address);
            }
        } catch (StoreException e) {
            throw new StorageException(String.valueOf(e.getMessage()), e);
        }
    }

    /**
     * Writes one file, as far as an address.
     *
     * @param afterGap whether the address lies after a gap in this file. It then needs the file's trims, which were taken
     *     later. {@link Gaps} has shown those to be harmless, and they are applied all or none, as their owners made them.
     */
    record Cut(NewStore store, long address, boolean afterGap) implements Sink {
        @Override
        public void onEntries(List<Entry> entries, long through) {
            long after = store.end();
            long end = Math.min(through, address);
            if (end > after) {
                store.append(
                        entries.stream()
                                .filter(entry -> entry.address() > after && entry.address() <= end)
                                .toList(),
                        end);
            }
            if (through > address) {
                onTrims(entries.stream()
                        .filter(entry -> entry.address() > address)
                        .flatMap(entry -> entry.parts().stream())
                        .filter(part -> part.kind() == Part.Kind.TRIM)
                        .map(part -> new Trim(part.stream(), new StreamBounds(part.trimThrough(), 0)))
                        .toList());
            }
        }

        @Override
        public void onTrims(List<Trim> trims) {
            if (afterGap && !trims.isEmpty()) {
                store.trim(trims, address);
            }
        }
    }
}
