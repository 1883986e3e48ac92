package dev.plait.runtime.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.entry.Limits;
import dev.plait.runtime.PlaitException;

/** The rules for the names of streams, and of the objects that live in them. */
public final class StreamNames {
    /** Leaves room for the prefix of each of an object's streams. */
    private static final int OBJECT_NAME_BYTES = 1000;

    private StreamNames() {}

    /** Checks the name of an object, which for a child includes its ancestors'. */
    public static String ofObject(String name) {
        return check(name, "An object", OBJECT_NAME_BYTES);
    }

    static String readable(String stream) {
        return check(stream, "A stream", Limits.STREAM_NAME_BYTES);
    }

    public static String writable(String stream) {
        if (readable(stream).startsWith("object:") || stream.startsWith("object.")) {
            throw new PlaitException("Stream '" + stream + "' belongs to a shared object, so only that object's methods"
                    + " may change it. Choose a name that does not begin with 'object:' or 'object.'.");
        }
        return stream;
    }

    private static String check(String name, String what, int maxBytes) {
        int bytes = ByteWriter.utf8Length(requireNonNull(name, "name"));
        if (bytes == 0 || bytes > maxBytes) {
            throw new PlaitException(
                    what + "'s name takes 1 to " + maxBytes + " bytes of UTF-8, and this one has " + bytes + ".");
        }
        // UTF-8 would turn half a pair into '?', and so give two names one stream.
        if (bytes != name.length() && !UTF_8.newEncoder().canEncode(name)) {
            throw new PlaitException(what + "'s name holds half of a surrogate pair. Use well-formed text.");
        }
        return name;
    }
}
