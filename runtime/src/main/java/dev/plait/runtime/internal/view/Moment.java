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

    /** The stream has no entry between this and the address. */
    private final long tail;

    /** Null while a head that changes in place still serves, so that nothing is copied needlessly. */
    private volatile @Nullable Held frozen;

    private record Held(Version version, int resets) {}

    public Moment(ObjectView view, long address) {
        this(view, address, address);
    }

    public long address() {
        return address;
    }

    public <R> R read(Function<Version, R> reader) {
        while (true) {
            int resets = view.resets();
            Held held = frozen;
            boolean usable = held != null && held.resets == resets;
            Version version = held != null && usable ? held.version : view.playThrough(address, tail);
            long stamp = version.lockForReading();
            try {
                if (version.isDiscarded()) {
                    continue;
                }
                if (version.address() <= address) {
                    if (!usable && version.isFrozen()) {
                        frozen = new Held(version, resets);
                    }
                    return reader.apply(version);
                }
            } finally {
                version.unlock(stamp);
            }
            frozen = new Held(view.rebuild(address), resets);
        }
    }
}
