package dev.plait.runtime.internal.view;

import dev.plait.runtime.internal.object.Version;
import java.util.function.Supplier;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** Reads of one view that catch up only if the last catch-up began too long ago, or this client has written since. */
@RequiredArgsConstructor
final class StaleReads {
    private final OwnWrites log;
    private final String stream;
    private volatile @Nullable CatchUp last;

    /** Timed from its beginning, since the answer may have been slow to come. */
    private record CatchUp(long beganNanos, long ownWrites, long through) {}

    /** The head if it will do, or else what {@code catchUp} returns. */
    Version within(long boundNanos, Version head, Supplier<Version> catchUp) {
        CatchUp known = last;
        long now = log.nanos();
        if (known != null
                && now - known.beganNanos() < boundNanos
                && known.ownWrites() == log.begun(stream)
                && known.through() <= head.through()) {
            return head;
        }
        long ownWrites = log.settled(stream);
        Version version = catchUp.get();
        last = new CatchUp(now, ownWrites, version.through());
        return version;
    }

    /** The head may come back older than what readers have seen. */
    void forget() {
        last = null;
    }
}
