package dev.plait.runtime.internal.codec;

import dev.plait.runtime.Codec;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Stores a value of one declared type, or null, as one CBOR item. Every failure is a {@code CodecException}. */
public interface ValueCodec<T> extends Codec<T> {
    @Override
    byte[] encode(@Nullable T value);

    /** Returns null if null was stored. */
    @Override
    T decode(byte[] bytes);

    /** Decodes, and reports each stored field that its class lacks. */
    @Nullable
    T decode(byte[] bytes, Consumer<UnknownField> onUnknown);

    /** Whether a value can contain an instance of the class, at any depth. */
    boolean mayHold(Class<?> type);

    /** The type's structure, for a {@link ValueOutline}. */
    byte[] outline();

    /** Returns {@code rewritten} plus the fields of {@code stored} that are unknown here, or fails if they have no place. */
    byte[] carryOver(byte[] stored, byte[] rewritten);
}
