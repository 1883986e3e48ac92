package dev.plait.runtime;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/**
 * Names a generic type: {@code new TypeToken<List<Order>>() {}}.
 *
 * @param <T> the type that is named
 */
public class TypeToken<T> {
    private final Type type;

    protected TypeToken() {
        if (!(getClass().getGenericSuperclass() instanceof ParameterizedType token)
                || token.getRawType() != TypeToken.class) {
            throw new IllegalArgumentException(
                    "A TypeToken needs its type spelled out, as in new TypeToken<List<Order>>() {}.");
        }
        type = token.getActualTypeArguments()[0];
    }

    private TypeToken(Type type) {
        this.type = requireNonNull(type, "type");
    }

    public static <T> TypeToken<T> of(Class<T> type) {
        return new TypeToken<>(type);
    }

    /** Names a type that reflection has found, such as that of a field. */
    public static TypeToken<?> of(Type type) {
        return new TypeToken<>(type);
    }

    public final Type type() {
        return type;
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof TypeToken<?> token && type.equals(token.type);
    }

    @Override
    public final int hashCode() {
        return type.hashCode();
    }

    @Override
    public final String toString() {
        return type.getTypeName();
    }
}
