package dev.plait.runtime.internal.codec;

import dev.plait.runtime.Codec;
import dev.plait.runtime.CodecException;
import java.lang.reflect.Type;
import java.util.Map;

/** The codecs of one client. Thread-safe. */
@SuppressWarnings("DoNotCallSuggester") // Throws only until the codecs exist.
public final class Codecs {
    private final Map<Class<?>, Codec<?>> custom;

    public Codecs(Map<Class<?>, Codec<?>> custom) {
        this.custom = Map.copyOf(custom);
    }

    public ValueCodec<Object> values(Type type) {
        throw missing(type);
    }

    public KeyCodec<Object> keys(Type type) {
        throw missing(type);
    }

    public StateCodec<Object> state(Type type) {
        throw missing(type);
    }

    public Copier copier(Type type) {
        throw missing(type);
    }

    private CodecException missing(Type type) {
        return new CodecException("No codec for " + type + " among " + custom.keySet());
    }
}
