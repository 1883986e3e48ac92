package dev.plait.runtime.internal.object;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One step in the history of an object. */
public sealed interface Op {
    /**
     * A logged call.
     *
     * @param fingerprint of the code that made it, or 0 if that is not known
     * @param seed of its random numbers; it also tells the call apart from its author's other calls
     */
    record Invocation(String name, long fingerprint, Instant time, long seed, List<byte[]> arguments) implements Op {}

    /** Does nothing but conflict with a deletion or a rollback, which must not miss the child that is being created. */
    record Adoption() implements Op {}

    /** A step that changes which object has the name. Its entry also says so in the object's life stream. */
    sealed interface Change extends Op {
        @Nullable
        Life life();
    }

    /**
     * The first step of every object. The starting state is logged even when it came from the empty constructor, so that
     * changing a field's initial value later does not rewrite history.
     */
    record Creation(Life life, byte[] state) implements Change {}

    record Deletion() implements Change {
        @Override
        public @Nullable Life life() {
            return null;
        }
    }

    /** Keeps the state under a new revision. */
    record Renewal(Life life) implements Change {}

    /** Goes back to the state at an earlier address. */
    record Reversion(Life life, long target) implements Change {}
}
