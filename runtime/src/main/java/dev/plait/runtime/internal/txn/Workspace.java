package dev.plait.runtime.internal.txn;

import dev.plait.runtime.internal.object.Player;
import dev.plait.runtime.internal.object.Result;
import dev.plait.runtime.internal.object.Version;
import dev.plait.runtime.internal.view.Moment;
import dev.plait.runtime.internal.view.ObjectView;
import java.util.List;
import java.util.function.Function;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * One local view as one transaction sees it: the snapshot, plus its own writes. Those are applied, to a private copy, only
 * once it reads after writing.
 */
@RequiredArgsConstructor
final class Workspace {
    private final ObjectView view;
    private final Footprint footprint;
    private final Moment snapshot;
    private @Nullable Version own;
    private int applied;
    private int resets;

    <R> R read(Subject subject, Function<Version, R> reader) {
        if (!footprint.writes().isEmpty()) {
            return reader.apply(withOwnWrites(subject));
        }
        return snapshot.read(version -> {
            footprint.seenRevision = version.revision();
            subject.check(version.revision());
            return reader.apply(version.orElse(subject::absent));
        });
    }

    /** Runs a write that the caller then buffers, or else it must {@link #reset} this. */
    Result run(Subject subject, Footprint.Buffered write) {
        return apply(withOwnWrites(subject), write, Player.Want.COPY);
    }

    /** Forgets writes that are no longer buffered. State is never rolled back, so the copy goes. */
    void reset() {
        if (applied > footprint.writes().size()) {
            own = null;
            applied = 0;
        }
    }

    private Version withOwnWrites(Subject subject) {
        Version version = own;
        int restart = footprint.restart();
        if (version == null || resets != view.resets() || restart >= applied) {
            resets = view.resets();
            version = restart >= 0 ? new Version(view.type()) : copyOfSnapshot(subject);
            own = version;
            applied = Math.max(0, restart);
        }
        while (applied < footprint.writes().size()) {
            apply(version, footprint.writes().get(applied), Player.Want.NOTHING);
        }
        subject.check(version.revision());
        return version;
    }

    private Version copyOfSnapshot(Subject subject) {
        Version copy = snapshot.read(Version::copy);
        footprint.seenRevision = copy.revision();
        return copy.orElse(subject::absent);
    }

    private Result apply(Version version, Footprint.Buffered write, Player.Want want) {
        // Until the step has ended well, the copy may be half changed.
        own = null;
        Result result = view.player().speculate(version, write.op(), want);
        own = version;
        applied++;
        // What is read from now on depends on all that the step saw. The time depends on every earlier entry. A step on
        // one key affects only reads of that key, and those are noted anyway.
        if (result.timeRead()) {
            footprint.read(List.of());
        } else if (write.keys().size() != 1) {
            footprint.read(write.keys());
        }
        return result;
    }
}
