package dev.plait.runtime.internal.view;

import dev.plait.runtime.internal.object.Version;
import java.util.function.Function;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** One object at one committed address, for a transaction or a historical view. Thread-safe. */
@RequiredArgsConstructor
public final class Moment {
    private final ObjectView view;
    private final long address;
    /** Null while a head that changes in place still serves, so that nothing is copied needlessly. */
    private volatile @Nullable Version frozen;

    public <R> R read(Function<Version, R> reader) {
        while (true) {
            Version held = frozen;
            Version version = held != null ? held : view.playThrough(address);
            long stamp = version.lockForReading();
            try {
                if (version.isDiscarded()) {
                    continue;
                }
                if (version.address() <= address) {
                    if (held == null && version.isFrozen()) {
                        frozen = version;
                    }
                    return reader.apply(version);
                }
            } finally {
                version.unlock(stamp);
            }
            frozen = view.rebuild(address);
        }
    }
}
