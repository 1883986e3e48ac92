package dev.plait.runtime.internal.remote;

import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/** The classes that a server may run. It is asked on every call, so it must be quick. Thread-safe. */
public interface HostedClasses {
    /**
     * The current version of a class, or null if the server has none.
     *
     * @param typeName as {@link Type#getTypeName} gives it
     * @throws PlaitException if it has one that cannot be loaded
     */
    @Nullable
    Type find(String typeName, String storedName);

    /** Whether the server runs an application's classes at all. */
    default boolean takesDeployments() {
        return false;
    }

    /** Looks in the log for new versions. Returns a number that grows with each change, and is 0 before the first. */
    default long refresh() {
        return 0;
    }
}
