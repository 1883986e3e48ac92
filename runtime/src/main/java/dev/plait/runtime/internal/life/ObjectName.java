package dev.plait.runtime.internal.life;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.client.StreamNames;
import org.jspecify.annotations.Nullable;

/**
 * The name of an object, and those of its streams. A child's is its parent's, a NUL, and its own.
 *
 * <table>
 *   <caption>Streams</caption>
 *   <tr><td>{@code object:}<td>its steps
 *   <tr><td>{@code object.life:}<td>its {@link Event}s
 *   <tr><td>{@code object.checkpoint:}<td>the parts of its checkpoints
 *   <tr><td>{@code object.horizon:}<td>of a root: no entries, and a trim as high as that of any descendant's life
 * </table>
 */
public record ObjectName(String full) {
    public static final String LIFE_PREFIX = "object.life:";
    private static final char SEPARATOR = '\0';

    public static ObjectName root(String name) {
        return new ObjectName(StreamNames.ofObject(withoutSeparator(name)));
    }

    /** The object that a stream belongs to, or null. */
    public static @Nullable ObjectName owning(String stream) {
        boolean owned = stream.startsWith("object:")
                || stream.startsWith(LIFE_PREFIX)
                || stream.startsWith("object.checkpoint:");
        return owned ? new ObjectName(stream.substring(stream.indexOf(':') + 1)) : null;
    }

    public ObjectName child(String name) {
        return new ObjectName(StreamNames.ofObject(descendantPrefix() + withoutSeparator(name)));
    }

    private static String withoutSeparator(String name) {
        if (requireNonNull(name, "name").indexOf(SEPARATOR) >= 0) {
            throw new PlaitException("An object's name cannot hold the character NUL. Leave it out.");
        }
        return name;
    }

    public boolean isRoot() {
        return full.indexOf(SEPARATOR) < 0;
    }

    public ObjectName root() {
        return isRoot() ? this : new ObjectName(full.substring(0, full.indexOf(SEPARATOR)));
    }

    public String descendantPrefix() {
        return full + SEPARATOR;
    }

    public String stream() {
        return "object:".concat(full);
    }

    public String lifeStream() {
        return LIFE_PREFIX.concat(full);
    }

    public String checkpointStream() {
        return "object.checkpoint:".concat(full);
    }

    String horizonStream() {
        return "object.horizon:".concat(root().full);
    }

    /** For messages. */
    @Override
    public String toString() {
        return full.replace(SEPARATOR, '/');
    }
}
