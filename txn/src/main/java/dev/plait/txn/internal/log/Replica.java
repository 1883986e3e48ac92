package dev.plait.txn.internal.log;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.StreamItem;
import dev.plait.txn.Keyspace;
import dev.plait.txn.internal.Settings;
import dev.plait.txn.internal.codec.Input;
import dev.plait.txn.internal.engine.Replay;
import dev.plait.txn.internal.engine.Schema;
import dev.plait.txn.internal.engine.Shelf;
import dev.plait.txn.internal.engine.Timeline;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The trees of a database, built from one checkpoint and the redo after it. One thread at a time feeds it.
 *
 * <table>
 *   <caption>Replay</caption>
 *   <tr><td>the last missing part of an epoch<td>the epoch is applied
 *   <tr><td>a part that it has, or one of an epoch that it has applied<td>ignored: it was sent twice
 *   <tr><td>a claim<td>the parts of an unfinished epoch are dropped: none of its results was released
 *   <tr><td>a part of another owner, or of a later epoch while one is unfinished<td>damage, which is reported
 * </table>
 */
public final class Replica {
    private final Settings settings;
    private final Timeline timeline;
    private final Map<Integer, EpochPart> unfinished = new HashMap<>();
    private Catalog catalog = Catalog.EMPTY;
    /** By id. */
    private @Nullable Shelf[] shelves = {};

    private Lineage lineage = Lineage.NONE;
    /** See {@link Catalog#ownedBy}. */
    int firstUnseenId = Integer.MAX_VALUE;

    private long position;
    private long checkpointBytes;
    private long redoWeightBytes;

    /** An empty one. */
    public Replica(Settings settings) {
        this.settings = settings;
        this.timeline = new Timeline(new Schema(settings, keyspace -> null));
    }

    public Timeline timeline() {
        return timeline;
    }

    public Lineage lineage() {
        return lineage;
    }

    public Catalog catalog() {
        return catalog;
    }

    /** Creates and drops trees as an owner with these settings does, and returns the schema for its transactions. */
    public Schema prepareToOwn() {
        adopt(catalog.ownedBy(settings, firstUnseenId));
        return new Schema(settings, this::shelfOf);
    }

    Collection<Shelf> shelves() {
        return Arrays.stream(shelves).filter(Objects::nonNull).toList();
    }

    /** The address of the last entry of redo that it has taken in. */
    long position() {
        return position;
    }

    long checkpointBytes() {
        return checkpointBytes;
    }

    long redoWeightBytes() {
        return redoWeightBytes;
    }

    void load(Manifest manifest, Streams streams, Replayers replayers) {
        show(manifest.catalog());
        lineage = manifest.lineage();
        position = manifest.redoAfter();
        checkpointBytes = manifest.bytes();
        String stream = streams.rows(manifest.side());
        int[] loaded = {0};
        if (manifest.parts() > 0) {
            replayers.read(stream, manifest.rowsAfter(), streams.log().tail(stream), items -> {
                List<Input> parts = new ArrayList<>();
                for (StreamItem item : items) {
                    streams.parse(
                            item,
                            in -> in.getLong() == lineage.owner() && in.getLong() == lineage.epoch() && parts.add(in));
                }
                loaded[0] += parts.size();
                apply(List.of(parts), streams, replayers);
            });
        }
        if (loaded[0] != manifest.parts()) {
            throw streams.damaged("its checkpoint has " + loaded[0] + " of " + manifest.parts() + " parts");
        }
    }

    void replay(List<StreamItem> items, Streams streams, Replayers replayers) {
        List<List<Input>> epochs = new ArrayList<>();
        for (StreamItem item : items) {
            position = item.address();
            redoWeightBytes += item.data().length + RedoWriter.ENTRY_WEIGHT_BYTES;
            EpochPart part = streams.parse(item, EpochPart::readFrom).orElse(null);
            if (part == null) {
                unfinished.clear();
                lineage = lineage.claimedAt(item.address());
            } else if (completesEpoch(part, streams)) {
                Catalog changed = requireNonNull(unfinished.get(0)).catalog();
                if (changed != null) {
                    apply(epochs, streams, replayers);
                    epochs.clear();
                    show(changed);
                }
                List<Input> redo = unfinished.values().stream()
                        .map(EpochPart::redo)
                        .filter(in -> in.remaining() > 0)
                        .toList();
                if (changed != null || !redo.isEmpty()) {
                    epochs.add(redo);
                }
                unfinished.clear();
                lineage = lineage.through(part.epoch());
            }
        }
        apply(epochs, streams, replayers);
    }

    private boolean completesEpoch(EpochPart part, Streams streams) {
        if (part.owner() == lineage.owner() && part.epoch() <= lineage.epoch()) {
            return false;
        }
        EpochPart other =
                unfinished.isEmpty() ? part : unfinished.values().iterator().next();
        if (part.owner() != lineage.owner() || part.epoch() != other.epoch() || part.count() != other.count()) {
            throw streams.damaged("the entry at address " + position + " is out of place");
        }
        unfinished.put(part.index(), part);
        return unfinished.size() == part.count();
    }

    private void apply(List<List<Input>> epochs, Streams streams, Replayers replayers) {
        if (epochs.isEmpty()) {
            return;
        }
        record Step(long epoch, Input redo) {}
        List<Step> steps = new ArrayList<>();
        long first = timeline.current().number() + 1;
        for (int i = 0; i < epochs.size(); i++) {
            for (Input redo : epochs.get(i)) {
                steps.add(new Step(first + i, redo));
            }
        }
        try {
            timeline.replay(
                    epochs.size(),
                    pins -> replayers.inParallel(
                            steps.size(),
                            (garbage, i) -> new Replay(this::shelf, pins, garbage)
                                    .apply(steps.get(i).redo, steps.get(i).epoch)));
        } catch (IndexOutOfBoundsException e) {
            throw streams.damaged("an entry at or near address " + position + " is malformed");
        }
    }

    private Shelf shelf(int id) {
        Shelf shelf = shelves[id];
        if (shelf == null) {
            throw new IndexOutOfBoundsException(id);
        }
        return shelf;
    }

    private void show(Catalog next) {

        adopt(next);
        timeline.show(new Schema(settings, keyspace -> catalog.serves(keyspace) ? shelfOf(keyspace) : null));
    }

    private void adopt(Catalog next) {
        @Nullable Shelf[] kept = new Shelf[next.nextId()];
        for (Catalog.Item item : next.items().values()) {
            int id = item.id();
            kept[id] = id < shelves.length && shelves[id] != null ? shelves[id] : new Shelf(id);
        }
        shelves = kept;
        catalog = next;
    }

    private Shelf shelfOf(Keyspace<?, ?> keyspace) {
        return shelf(requireNonNull(catalog.items().get(keyspace.name())).id());
    }
}
