package dev.plait.runtime.internal.codec;

import dev.plait.runtime.Codec;
import dev.plait.runtime.StoredWith;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Finds the application's own codec for a class: the one registered, or else the one that the class declares. */
final class CustomCodecs {
    private final Map<Class<?>, Codec<?>> codecs;

    CustomCodecs(Map<Class<?>, Codec<?>> registered) {
        codecs = new ConcurrentHashMap<>(registered);
    }

    @SuppressWarnings("unchecked") // Its results are cast to the class.
    @Nullable
    Codec<Object> of(Class<?> type) {
        Codec<?> codec = codecs.get(type);
        StoredWith declared = codec != null || Types.isJdk(type) ? null : type.getDeclaredAnnotation(StoredWith.class);
        if (declared != null) {
            Anatomy anatomy = Anatomy.of(declared.value());
            if (!anatomy.hasEmptyConstructor()) {
                throw new Fault("its codec " + Types.name(declared.value())
                        + " has no empty constructor. Add one; a nested" + " class must also be static.");
            }
            codec = (Codec<?>) anatomy.construct();
            codecs.put(type, codec);
        }
        return (Codec<Object>) codec;
    }

    /** The class itself or its nearest supertype that has a codec; that of a concrete parent would drop what it adds. */
    @Nullable
    Class<?> covering(Class<?> type) {
        return of(type) != null ? type : coveringParent(type);
    }

    private @Nullable Class<?> coveringParent(Class<?> type) {
        List<Class<?>> parents = new ArrayList<>(Arrays.asList(type.getInterfaces()));
        if (type.getSuperclass() != null) {
            parents.add(0, type.getSuperclass());
        }
        for (Class<?> parent : parents) {
            Class<?> found =
                    Modifier.isAbstract(parent.getModifiers()) && of(parent) != null ? parent : coveringParent(parent);
            if (found != null) {
                return found;
            }
        }
        return null;
    }
}
