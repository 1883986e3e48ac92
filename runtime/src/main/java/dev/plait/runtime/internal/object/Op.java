package dev.plait.runtime.internal.object;

import java.time.Instant;
import java.util.List;

/** One step in the history of an object. */
public sealed interface Op {
    /**
     * A logged call.
     *
     * @param fingerprint of the code that made it, or 0 if that is not known
     * @param seed of its random numbers; it also tells the call apart from its author's other calls
     */
    record Invocation(String name, long fingerprint, Instant time, long seed, List<byte[]> arguments) implements Op {}

    /**
     * The first step of every object. The starting state is logged even when it came from the empty constructor, so that
     * changing a field's initial value later does not rewrite history.
     *
     * @param given whether the application supplied the state
     */
    record Creation(Signature signature, boolean given, byte[] state) implements Op {}
}
