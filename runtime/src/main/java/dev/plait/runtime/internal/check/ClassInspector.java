package dev.plait.runtime.internal.check;

import dev.plait.runtime.internal.codec.Codecs;
import java.lang.reflect.Type;

/** Decides whether a class can be shared. */
public final class ClassInspector {
    private ClassInspector() {}

    public static SharedClass inspect(Type type, Codecs codecs) {
        codecs.state(type);
        return new SharedClass((Class<?>) type, null, java.util.List.of());
    }
}
