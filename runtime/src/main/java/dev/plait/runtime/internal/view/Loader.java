package dev.plait.runtime.internal.view;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.local.Slices;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.TrimmedException;
import dev.plait.runtime.internal.bytes.Pager;
import dev.plait.runtime.internal.bytes.Paging;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.life.Event;
import dev.plait.runtime.internal.life.Lifeline;
import dev.plait.runtime.internal.life.Manifest;
import dev.plait.runtime.internal.object.Ledger;
import dev.plait.runtime.internal.object.Life;
import dev.plait.runtime.internal.object.ObjectClass;
import dev.plait.runtime.internal.object.Player;
import dev.plait.runtime.internal.object.Version;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes versions of one object from its bases, and plays entries on them. Thread-safe. */
final class Loader {
    private final LogAccess log;
    private final Budget budget;
    private final Lifeline line;
    private final ObjectClass type;
    private final Player player;
    private final String stream;
    private final @Nullable Pager entries;
    private final @Nullable Pager parts;

    /** A version that belongs to the caller, and where it came from. */
    record Loaded(Version version, @Nullable Event base) {}

    Loader(Surroundings around, Lifeline line, ObjectClass type, Player player) {
        this.log = around.log();
        this.budget = around.budget();
        this.line = line;
        this.type = type;
        this.player = player;
        this.stream = line.name().stream();
        Slices slices = around.settings().slices();
        this.entries = slices == null ? null : new Pager(log, slices, stream);
        this.parts = slices == null ? null : new Pager(log, slices, line.name().checkpointStream());
    }

    void play(Version version, StreamEntry entry, boolean current) {
        player.play(version, entry, current, ifTight(entries));
    }

    private @Nullable Pager ifTight(@Nullable Pager pager) {
        return budget.isTight() ? pager : null;
    }

    /** The newest base at an address. */
    Loaded base(long address, boolean current) {
        return requireNonNull(baseBeyond(-1, address, current));
    }

    /**
     * The newest base at an address, or null unless it lies beyond {@code through}.
     *
     * @throws TrimmedException if the address is too old
     */
    @Nullable
    Loaded baseBeyond(long through, long address, boolean current) {
        Event failed = null;
        while (true) {
            Event base = null;
            try {
                base = line.baseAt(address, through >= 0 || failed != null);
                return (base == null ? address : base.position()) <= through
                        ? null
                        : new Loaded(load(base, address, current), base);
            } catch (TrimmedException e) {
                // A trim has passed the base meanwhile. Asking again finds a later one, or says that there is none.
                if (base == null || base.equals(failed)) {
                    var unused = line.baseAt(address, true);
                    throw e;
                }
                failed = base;
            }
        }
    }

    private Version load(@Nullable Event base, long address, boolean current) {
        Version version = new Version(type);
        if (base == null || base.life() == null) {
            version.applied(address);
            return version;
        }
        type.requireRelated(line.name().toString(), base.life().signature());
        if (base.manifest() != null) {
            restore(version, base.life(), base.manifest(), base.address());
        } else if (base.kind() == Event.Kind.CREATION) {
            replay(version, base.address() - 1, base.address(), current);
        } else {
            version = base(base.target(), false).version();
            replay(version, version.through(), base.target(), false);
        }
        version.applied(base.position());
        return version;
    }

    private void replay(Version version, long after, long through, boolean current) {
        for (long done = after; done < through; ) {
            StreamPage page = log.read(StreamRange.forward(stream, done, through), log.deadline())
                    .await();
            page.entries().forEach(entry -> play(version, entry, current));
            done = page.completeThrough();
        }
    }

    private void restore(Version version, Life life, Manifest manifest, long own) {
        List<Long> addresses = manifest.partsGiven(own);
        byte[] state = readParts(addresses, manifest.bytes(), own);
        try (Paging paging = new Paging(ifTight(parts), state, addresses, manifest.partBytes())) {
            Object decoded = player.decodeState(state);
            Ledger ledger = new Ledger(
                    manifest.weight(), manifest.codes(), null, manifest.bytes(), paging.heapBytes(manifest.bytes()));
            version.restore(decoded, life.revision(), manifest.time(), ledger);
        }
    }

    /** Any writer of the object can write a manifest, so the memory grows only with parts that are really there. */
    private byte[] readParts(List<Long> addresses, int bytes, long own) {
        byte[] state = {};
        int size = 0;
        long previous = 0;
        for (long address : addresses) {
            if (address <= previous || address > own) {
                throw unlikeItsParts(own);
            }
            previous = address;
            StreamRange range = StreamRange.forward(line.name().checkpointStream(), address - 1, address);
            List<StreamEntry> found = log.read(range, log.deadline()).await().entries();
            if (found.isEmpty() || found.get(0).payload().length > bytes - size) {
                throw unlikeItsParts(own);
            }
            byte[] part = found.get(0).payload();
            if (size + part.length > state.length) {
                // The steps end exactly at the whole, and the one before it is an eighth of that.
                int capacity = bytes;
                while (capacity / 8 >= size + part.length) {
                    capacity /= 8;
                }
                state = Arrays.copyOf(state, capacity);
            }
            System.arraycopy(part, 0, state, size, part.length);
            size += part.length;
        }
        if (size != bytes) {
            throw unlikeItsParts(own);
        }
        return state;
    }

    private PlaitException unlikeItsParts(long manifest) {
        return new PlaitException("The checkpoint of '" + line.name() + "' at address " + manifest
                + " does not match its parts, so Plait did not write it. Find out what else writes to that name, and"
                + " delete the object or restore a backup.");
    }
}
