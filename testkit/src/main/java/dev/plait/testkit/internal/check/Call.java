package dev.plait.testkit.internal.check;

import dev.plait.runtime.internal.object.Op;
import dev.plait.runtime.internal.object.Operation;
import java.time.Instant;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One call, with all that it depends on.
 *
 * @param entry what the log would hold; null for an accessor
 */
record Call(Operation operation, @Nullable Object[] arguments, Instant time, Op.@Nullable Invocation entry) {
    boolean isLogged() {
        return entry != null;
    }

    /** The hashes of its conflict keys. None means the whole object. */
    Set<Long> keys() {
        return operation.keys(arguments).stream().map(key -> key.hash()).collect(Collectors.toSet());
    }

    @Override
    public String toString() {
        return Arrays.stream(arguments)
                .map(Texts::shown)
                .collect(Collectors.joining(", ", Subject.nameOf(operation) + "(", ")"));
    }
}
