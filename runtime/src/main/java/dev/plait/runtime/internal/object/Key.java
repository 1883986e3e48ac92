package dev.plait.runtime.internal.object;

import dev.plait.runtime.internal.codec.KeyCodec;
import java.util.HexFormat;

/** One conflict key of a call. It keeps the bytes, so that a conflict can name the key. */
public record Key(long hash, byte[] bytes, KeyCodec<Object> codec) {
    private static final int MAX_TEXT = 200;

    public String text() {
        Object key = codec.decode(bytes);
        String text = key instanceof byte[] raw ? HexFormat.of().formatHex(raw) : key.toString();
        return text.length() > MAX_TEXT ? text.substring(0, MAX_TEXT) + "..." : text;
    }
}
