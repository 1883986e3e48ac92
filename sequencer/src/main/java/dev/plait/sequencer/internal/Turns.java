package dev.plait.sequencer.internal;

import dev.plait.protocol.internal.entry.KeyHash;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The line of transactions that have been refused too often. One is <em>active</em> once nothing that it claims is
 * claimed by an active or earlier one, and from then on the sequencer keeps other writers off its keys. Turns give
 * progress only: a holder's commit is checked for conflicts like any other.
 */
final class Turns {
    /** Past this, a transaction gets a plain snapshot and takes its chance. */
    static final int MAX_IN_LINE = 1024;

    /** One transaction's claim. Ids grow with age in the line. */
    static final class Turn {
        final long id;
        final long writer;
        private final Set<KeyHash> keys = new LinkedHashSet<>();
        private final Set<Long> streams = new LinkedHashSet<>();
        private final Consumer<Turn> onActive;
        private boolean active;

        private Turn(long id, long writer, List<KeyHash> claimed, Consumer<Turn> onActive) {
            this.id = id;
            this.writer = writer;
            this.onActive = onActive;
            for (KeyHash key : claimed) {
                keys.add(key);
                streams.add(key.stream());
            }
        }

        private @Nullable KeyHash firstClaimed(Collection<KeyHash> others) {
            for (KeyHash key : others) {
                if (streams.contains(key.stream())
                        && (key.key() == KeyHash.WHOLE
                                || keys.contains(key)
                                || keys.contains(new KeyHash(key.stream(), KeyHash.WHOLE)))) {
                    return key;
                }
            }
            return null;
        }
    }

    private final Map<Long, Turn> line = new LinkedHashMap<>();
    private long nextId = 1;

    /** An id that is higher than that of every turn so far. */
    long nextId() {
        return nextId;
    }

    /** Joins the line, unless it is full. */
    boolean join(long writer, List<KeyHash> keys, Consumer<Turn> onActive) {
        if (line.size() >= MAX_IN_LINE) {
            return false;
        }
        Turn turn = new Turn(nextId++, writer, keys, onActive);
        line.put(turn.id, turn);
        activateIfFirst(turn);
        return true;
    }

    boolean isHeld(long id, long writer) {
        Turn turn = id == 0 ? null : line.get(id);
        return turn != null && turn.writer == writer && turn.active;
    }

    /** The first of the writes that is claimed by an active turn with an id below {@code beforeId}. */
    @Nullable
    KeyHash firstClaimed(List<KeyHash> writes, long beforeId) {
        if (line.isEmpty()) {
            return null;
        }
        for (Turn turn : line.values()) {
            KeyHash claimed = turn.active && turn.id < beforeId ? turn.firstClaimed(writes) : null;
            if (claimed != null) {
                return claimed;
            }
        }
        return null;
    }

    void end(long id) {
        line.remove(id);
    }

    /** Ends a writer's turns. Those still waiting are let through, so that their askers get an answer. */
    void endAllOf(long writer) {
        for (Turn turn : List.copyOf(line.values())) {
            if (turn.writer == writer) {
                line.remove(turn.id);
                if (!turn.active) {
                    turn.onActive.accept(turn);
                }
            }
        }
    }

    /** Activates those that were waiting for turns that have ended. */
    void advance() {
        line.values().forEach(this::activateIfFirst);
    }

    private void activateIfFirst(Turn turn) {
        if (turn.active) {
            return;
        }
        // A later turn that overlaps this one cannot be active, since it would have had to pass this one.
        for (Turn earlier : line.values()) {
            if (earlier == turn) {
                turn.active = true;
                turn.onActive.accept(turn);
                return;
            }
            if (earlier.firstClaimed(turn.keys) != null) {
                return;
            }
        }
    }
}
