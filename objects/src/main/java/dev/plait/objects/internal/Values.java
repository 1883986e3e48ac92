package dev.plait.objects.internal;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.Bytes;
import dev.plait.runtime.Codec;
import dev.plait.runtime.Plait;
import dev.plait.runtime.TooLargeException;
import dev.plait.runtime.TypeToken;
import dev.plait.runtime.ValueFormat;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How one collection turns its values into stored bytes, and compares them. */
public record Values<V>(ValueFormat<V> format) implements Codec<V> {
    /** With its key, a value has to fit the 10 MiB of an entry that moves it to another leaf. */
    private static final int MAX_BYTES = 9 << 20;

    public static <V> Values<V> of(Plait plait, TypeToken<V> type) {
        return new Values<>(plait.collectionSupport().valueFormat(type));
    }

    /** Values that are stored as exactly the codec's bytes. */
    public static <V> Values<V> of(Codec<V> codec) {
        return new Values<>(new Verbatim<>(requireNonNull(codec, "codec")));
    }

    @Override
    public byte[] encode(V value) {
        return format.encode(requireNonNull(value, "value"));
    }

    @Override
    public V decode(byte[] bytes) {
        return format.decode(bytes);
    }

    public Bytes pack(V value) {
        return checked(encode(value));
    }

    public V unpack(Bytes stored) {
        return decode(stored.toArray());
    }

    public @Nullable V unpackOrNull(@Nullable Bytes stored) {
        return stored == null ? null : unpack(stored);
    }

    /** Whether a write has to read what it replaces, to keep fields that this client's class lacks. */
    public boolean carriesOver() {
        return format.hasSeenUnknownFields();
    }

    /** The next value, with those fields of the stored one. */
    public Bytes carryOver(@Nullable Bytes stored, Bytes next) {
        return stored != null && carriesOver() ? checked(format.rewrite(stored.toArray(), unpack(next))) : next;
    }

    /** Equal values may differ in their bytes, and a class without {@code equals} has only its bytes to go by. */
    @SuppressWarnings("unchecked") // It is of the same class as a V.
    public boolean isSame(@Nullable Object expected, @Nullable V actual) {
        return expected != null
                && actual != null
                && (Objects.deepEquals(expected, actual)
                        || (expected.getClass() == actual.getClass()
                                && Arrays.equals(encode((V) expected), encode(actual))));
    }

    private static Bytes checked(byte[] encoded) {
        if (encoded.length > MAX_BYTES) {
            throw new TooLargeException("This value takes " + encoded.length + " bytes, and a collection's may take "
                    + MAX_BYTES + " (9 MiB). Split it.");
        }
        return Bytes.of(encoded);
    }

    private record Verbatim<V>(Codec<V> codec) implements ValueFormat<V> {
        @Override
        public byte[] encode(V value) {
            return codec.encode(value);
        }

        @Override
        public V decode(byte[] bytes) {
            return requireNonNull(codec.decode(bytes), "the codec's result");
        }

        @Override
        public boolean hasSeenUnknownFields() {
            return false;
        }

        @Override
        public byte[] rewrite(byte[] stored, V value) {
            return encode(value);
        }
    }
}
