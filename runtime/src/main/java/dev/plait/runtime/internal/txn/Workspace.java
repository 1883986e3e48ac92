package dev.plait.runtime.internal.txn;

import dev.plait.runtime.internal.object.Result;
import dev.plait.runtime.internal.object.Version;
import dev.plait.runtime.internal.view.Moment;
import dev.plait.runtime.internal.view.ObjectView;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * One object as one transaction sees it: the snapshot, plus its own writes. Those are applied, to a private copy, only
 * once it reads after writing.
 */
@RequiredArgsConstructor
final class Workspace {
    private final ObjectView view;
    private final Footprint footprint;
    private final Moment snapshot;
    private @Nullable Version own;
    private int applied;

    <R> R read(Supplier<Object> absent, Function<Version, R> reader) {
        return footprint.writes.isEmpty()
                ? snapshot.read(version -> reader.apply(version.orElse(absent)))
                : reader.apply(withOwnWrites(absent));
    }

    /** Runs a write that the caller then buffers, or else it must {@link #reset} this. */
    Result run(Supplier<Object> absent, Footprint.Buffered write) {
        return apply(withOwnWrites(absent), write, true);
    }

    /** Forgets writes that are no longer buffered. State is never rolled back, so the copy goes. */
    void reset() {
        if (applied > footprint.writes.size()) {
            own = null;
            applied = 0;
        }
    }

    private Version withOwnWrites(Supplier<Object> absent) {
        Version version = own;
        if (version == null) {
            version = snapshot.read(Version::copy);
            version = footprint.creation() != null ? version : version.orElse(absent);
            own = version;
            applied = 0;
        }
        while (applied < footprint.writes.size()) {
            apply(version, footprint.writes.get(applied), false);
        }
        return version;
    }

    private Result apply(Version version, Footprint.Buffered write, boolean wanted) {
        // Until the step has ended well, the copy may be half changed.
        own = null;
        Result result = view.player().speculate(version, write.op(), wanted);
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
