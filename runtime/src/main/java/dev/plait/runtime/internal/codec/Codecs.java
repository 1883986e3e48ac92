package dev.plait.runtime.internal.codec;

import dev.plait.runtime.Codec;
import dev.plait.runtime.CodecException;
import java.lang.reflect.Type;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * The codecs of one client. Thread-safe. Each method throws a {@link CodecException} for a type that cannot be stored
 * or copied faithfully.
 *
 * <p>A declared type becomes a {@link Shape}, which maps objects to a {@link Tree}, which becomes CBOR. The tree in the
 * middle is what lets shared references survive dropped fields, and unknown fields survive a rewrite. Jackson's data
 * binding is not used: it starts slowly, and keeps neither of those nor the kind of a collection.
 */
public final class Codecs {
    private final CustomCodecs custom;
    private final Copying copying;
    private final Set<Class<?>> registered;
    private final Map<Type, ValueCodec<Object>> values = new ConcurrentHashMap<>();
    private final Map<Type, KeyCodec<Object>> keys = new ConcurrentHashMap<>();
    private final Map<Type, StateCodec<Object>> states = new ConcurrentHashMap<>();
    private final Map<Type, Copier> copiers = new ConcurrentHashMap<>();

    public Codecs(Map<Class<?>, Codec<?>> custom) {
        this.registered = Set.copyOf(custom.keySet());
        this.custom = new CustomCodecs(custom);
        this.copying = new Copying(this.custom);
    }

    public ValueCodec<Object> values(Type type) {
        return cached(values, type, "store", () -> new ShapedValues(new ShapeBuilder(custom).shape(type)));
    }

    public KeyCodec<Object> keys(Type type) {
        if (type instanceof KeyOutline outline) {
            return outline;
        }
        return cached(keys, type, "make a key of", () -> new OrderedKeys(type, KeyPart.of(type, custom, 0)));
    }

    public StateCodec<Object> state(Type type) {
        return cached(states, type, "store", () -> new ShapedState(new ShapeBuilder(custom).shape(type), copying));
    }

    public Copier copier(Type type) {
        return cached(copiers, type, "copy", () -> new ResultCopier(type, copying));
    }

    /** Whether the application has registered none, so that these are like any other client's. */
    public boolean areStandard() {
        return registered.isEmpty();
    }

    /** Whether a storable type can hold a value whose codec was registered, and so is unknown to a server. */
    public boolean needsRegistered(Type type) {
        return !areStandard()
                && new ShapeBuilder(custom)
                        .shape(type).closure().stream().anyMatch(part -> registered.contains(part.boxed));
    }

    /** Whether the application's own codec stores the class, so that its fields need not be storable. */
    public boolean hasCustomCodec(Class<?> type) {
        try {
            return custom.of(type) != null;
        } catch (Fault fault) {
            throw Fault.report("store", type, fault);
        }
    }

    // Not computeIfAbsent: building runs the application's static initializers, which may come back here.
    private static <T> T cached(Map<Type, T> cache, Type type, String action, Supplier<T> build) {
        T codec = cache.get(type);
        if (codec == null) {
            try {
                codec = build.get();
            } catch (Fault fault) {
                throw Fault.report(action, type, fault);
            }
            cache.put(type, codec);
        }
        return codec;
    }
}
