package dev.plait.txn.internal.log;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.Append;
import dev.plait.runtime.ConflictException;
import dev.plait.runtime.OutcomeUnknownException;
import dev.plait.runtime.TrimmedException;
import dev.plait.runtime.UnavailableException;
import dev.plait.txn.internal.Settings;
import dev.plait.txn.internal.engine.Engine;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Keeps a replica up with the log, and claims the database for it. One thread at a time drives it. */
public final class Follower implements AutoCloseable {
    private static final int MAX_RELOADS = 10;
    private static final int MAX_ROUNDS_BEFORE_CLAIM = 5;

    private final Settings settings;
    private final Streams streams;
    private final Replayers replayers;
    private final AtomicLong replayedBytes = new AtomicLong();
    private volatile @Nullable Replica replica;
    private Catalog checked = Catalog.EMPTY;

    public Follower(Settings settings, Streams streams) {
        this.settings = settings;
        this.streams = streams;
        this.replayers = new Replayers(streams.log());
    }

    /** There is one after the first {@link #catchUp}, and another each time that the log was trimmed ahead of it. */
    public Replica replica() {
        return requireNonNull(replica);
    }

    public long replayedBytes() {
        return replayedBytes.get();
    }

    /** Replays at least all that is in the log now, and returns whether there was anything. */
    public boolean catchUp() {
        Replica known = replica;
        long tail = streams.log().tail(streams.redo());
        if (known != null && known.position() >= tail) {
            return false;
        }
        if (known == null || !tryReplay(known, tail)) {
            reload(tail);
        }
        // Only the newest catalog has to fit: a name may have meant another table before.
        if (!replica().catalog().equals(checked)) {
            replica().catalog().checkReadableBy(settings);
            checked = replica().catalog();
        }
        return true;
    }

    /**
     * Fences the owner out, and replays the last that it wrote.
     *
     * @param onlyIfSilent whether to give up if the owner has written anything since the last {@link #catchUp}
     * @return false if it gave up, or another process claimed the database first
     */
    public boolean claim(boolean onlyIfSilent) {
        // Nothing commits between the claim and the end of the replay, so leave little for then.
        for (int round = 0; !onlyIfSilent && round < MAX_ROUNDS_BEFORE_CLAIM; round++) {
            long start = System.nanoTime();
            catchUp();
            if (System.nanoTime() - start < Engine.HEARTBEAT_NANOS) {
                break;
            }
        }
        checkCanOwn();
        long since = replica().position();
        Append entry = streams.fenced(streams.redo(), EpochPart.claim(), since).and(streams.owner(), new byte[0]);
        long address;
        try {
            address = streams.log().append(onlyIfSilent ? entry.ifUnchanged(streams.redo(), since) : entry);
        } catch (ConflictException e) {
            return false;
        } catch (OutcomeUnknownException e) {
            throw new UnavailableException("The log did not answer a claim of " + settings.label() + ", which may have"
                    + " fenced the old owner all the same. Check the store, and try again.");
        }
        catchUp();
        return replica().lineage().owner() == address;
    }

    /** Refuses settings with which this process could not be the owner. */
    public void checkCanOwn() {
        var unused = replica().catalog().ownedBy(settings, replica().firstUnseenId);
    }

    @Override
    public void close() {
        replayers.close();
    }

    private boolean tryReplay(Replica known, long tail) {
        try {
            replay(known, tail);
            return true;
        } catch (TrimmedException e) {
            // A checkpoint has what is missing. Snapshots go on with the old trees meanwhile.
            return false;
        }
    }

    private void reload(long tail) {
        Manifest tried = null;
        for (int i = 0; i < MAX_RELOADS; i++) {
            try {
                Manifest manifest = Manifest.latest(streams);
                if (manifest.equals(tried)) {
                    throw streams.damaged("entries that no checkpoint covers have been trimmed");
                }
                tried = manifest;
                Replica fresh = new Replica(settings);
                fresh.load(manifest, streams, replayers);
                replayedBytes.addAndGet(manifest.bytes());
                replay(fresh, tail);
                Replica earlier = replica;
                fresh.firstUnseenId = earlier == null ? fresh.catalog().nextId() : earlier.firstUnseenId;
                replica = fresh;
                return;
            } catch (TrimmedException e) {
                // The owner has completed a newer checkpoint meanwhile.
            }
        }
        throw new UnavailableException("The log of " + settings.label() + " was trimmed " + MAX_RELOADS + " times while"
                + " this process loaded it. Raise the owner's checkpointAfterBytes, or use a faster machine here.");
    }

    private void replay(Replica target, long tail) {
        replayers.read(streams.redo(), target.position(), tail, items -> {
            target.replay(items, streams, replayers);
            items.forEach(item -> replayedBytes.addAndGet(item.data().length));
        });
    }
}
