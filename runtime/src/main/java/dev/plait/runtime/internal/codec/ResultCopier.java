package dev.plait.runtime.internal.codec;

import dev.plait.runtime.internal.codec.Copying.Way;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/** The copier for one return type. */
final class ResultCopier implements Copier {
    private final Type type;
    private final Class<?> boxed;
    private final Copying copying;
    private final boolean immutable;

    ResultCopier(Type type, Copying copying) {
        this.type = type;
        this.boxed = Types.boxed(Types.raw(type));
        this.copying = copying;
        this.immutable = copying.isImmutable(Types.raw(type));
        boolean concrete = !Modifier.isAbstract(boxed.getModifiers());
        if (!immutable && concrete && copying.way(boxed) == Way.OTHER && !OtherCopies.supports(boxed)) {
            throw OtherCopies.uncopyable(boxed);
        }
    }

    @Override
    public @Nullable Object copy(@Nullable Object value) {
        if (immutable || value == null) {
            return value;
        }
        Object copy;
        try {
            Way way = copying.way(value.getClass());
            if (way == Way.SHARE) {
                return value;
            }
            copy = way == Way.LEAF ? DeepCopy.leaf(value) : new DeepCopy(copying, false, null).all(value);
        } catch (Fault | StackOverflowError e) {
            // Anything else comes from the application's own lazy code, such as the stages of a stream.
            throw Fault.report("copy", type, e);
        }
        if (!boxed.isInstance(copy)) {
            throw Fault.report("copy", type, OtherCopies.uncopyable(value.getClass()));
        }
        return copy;
    }
}
