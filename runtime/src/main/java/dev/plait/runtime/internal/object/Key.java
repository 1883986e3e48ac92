package dev.plait.runtime.internal.object;

import dev.plait.runtime.CodecException;
import dev.plait.runtime.internal.codec.KeyCodec;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** One conflict key of a call. It keeps the bytes, so that a conflict can name the key. */
public record Key(long hash, byte[] bytes, @Nullable KeyCodec<Object> codec) {
    /** Stands for the set of an object's children. */
    public static final Key CHILDREN = new Key(1, new byte[0], null);

    private static final int MAX_TEXT = 200;

    public @Nullable String text() {
        if (codec == null) {
            return null;
        }
        Object key;
        try {
            key = codec.decode(bytes);
        } catch (CodecException e) {
            // A collection's children inherit its key format, and some hold other keys.
            key = bytes;
        }
        String text = key instanceof byte[] raw ? HexFormat.of().formatHex(raw) : key.toString();
        return text.length() > MAX_TEXT ? text.substring(0, MAX_TEXT) + "..." : text;
    }
}
