package dev.plait.runtime.internal.codec;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.internal.codec.StateCodec.Image;
import java.util.function.Consumer;

/** The state codec of one type. */
final class ShapedState implements StateCodec<Object> {
    private final Shape shape;
    private final Copying copying;

    ShapedState(Shape shape, Copying copying) {
        this.shape = shape;
        this.copying = copying;
    }

    @Override
    public byte[] encode(Object state) {
        try {
            return Scalars.write(new Writing(true).write(shape, requireNonNull(state, "state")));
        } catch (RuntimeException | StackOverflowError e) {
            throw Fault.report("store", shape.type, e);
        }
    }

    @Override
    public Image image(Object state) {
        try {
            Object tree = new Writing(true).write(shape, state);
            return new Image(Scalars.write(tree), Digest.of(tree));
        } catch (RuntimeException | StackOverflowError e) {
            throw Fault.report("store", shape.type, e);
        }
    }

    @Override
    public long digest(Object state) {
        try {
            return Digest.of(new Writing(true).write(shape, state));
        } catch (RuntimeException | StackOverflowError e) {
            throw Fault.report("store", shape.type, e);
        }
    }

    @Override
    public int layout() {
        int hash = 0;
        for (Shape part : shape.closure()) {
            hash += part.fieldNames().hashCode();
        }
        return hash;
    }

    @Override
    public void checkStorable(Object state) {
        try {
            new Writing(true).write(shape, state);
        } catch (RuntimeException | StackOverflowError e) {
            throw Fault.report("store", shape.type, e);
        }
    }

    @Override
    public Object decode(byte[] bytes, Consumer<UnknownField> onUnknown) {
        Object state = ShapedValues.read(shape, bytes, true, onUnknown);
        if (state == null) {
            throw Fault.report("read", shape.type, Tree.mismatch(null, "an object"));
        }
        return state;
    }

    @Override
    public Object copy(Object state) {
        try {
            return new DeepCopy(copying, true, null).all(state);
        } catch (RuntimeException | StackOverflowError e) {
            throw Fault.report("copy", shape.type, e);
        }
    }

    @Override
    public boolean hasEmptyConstructor() {
        return Anatomy.of(shape.boxed).hasEmptyConstructor();
    }

    @Override
    public Object newInstance() {
        try {
            return Anatomy.of(shape.boxed).construct();
        } catch (Fault fault) {
            throw Fault.report("create", shape.type, fault);
        }
    }
}
