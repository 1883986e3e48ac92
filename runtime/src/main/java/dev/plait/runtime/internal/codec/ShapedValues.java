package dev.plait.runtime.internal.codec;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The value codec of one type. */
final class ShapedValues implements ValueCodec<Object> {
    private final Shape shape;

    ShapedValues(Shape shape) {
        this.shape = shape;
    }

    @Override
    public byte[] encode(@Nullable Object value) {
        try {
            return Scalars.write(new Writing(false).write(shape, value));
        } catch (RuntimeException | StackOverflowError e) {
            throw Fault.report("store", shape.type, e);
        }
    }

    @Override
    @SuppressWarnings("NullAway") // Unlike an application's Codec, this one stores null.
    public Object decode(byte[] bytes) {
        return decode(bytes, Reading.IGNORE);
    }

    @Override
    public @Nullable Object decode(byte[] bytes, Consumer<UnknownField> onUnknown) {
        return read(shape, bytes, false, onUnknown);
    }

    static @Nullable Object read(Shape shape, byte[] bytes, boolean state, Consumer<UnknownField> onUnknown) {
        // Told afterwards, so that what the listener throws reaches the caller as it is.
        Set<UnknownField> unknown = new LinkedHashSet<>(0);
        Object value;
        try {
            value = Reading.all(shape, Scalars.read(bytes, state), unknown::add);
        } catch (RuntimeException | StackOverflowError e) {
            throw Fault.report("read", shape.type, e);
        }
        unknown.forEach(onUnknown);
        return value;
    }

    @Override
    public byte[] outline() {
        return ValueOutline.of(shape);
    }

    @Override
    public boolean mayHold(Class<?> type) {
        return shape.closure().stream().anyMatch(part -> Types.boxed(type).isAssignableFrom(part.boxed));
    }

    @Override
    public byte[] carryOver(byte[] stored, byte[] rewritten) {
        try {
            Object before = Scalars.read(stored, false);
            List<UnknownField> unknown = new ArrayList<>();
            Reading.all(shape, before, unknown::add);
            return unknown.isEmpty()
                    ? rewritten
                    : Scalars.write(CarryOver.carry(shape, before, Scalars.read(rewritten, false)));
        } catch (RuntimeException | StackOverflowError e) {
            throw Fault.report("rewrite", shape.type, e);
        }
    }
}
