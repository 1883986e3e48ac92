package dev.plait.runtime.internal.codec;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Looks inside the JDK's wrappers and composed comparators, which reflection may not open. They are serializable, and
 * an {@link ObjectOutputStream} shows its subclass every object on the way. The bytes go nowhere and are never read.
 */
final class Innards extends ObjectOutputStream {
    private final List<Object> met = new ArrayList<>();
    private final boolean descend;

    private Innards(boolean descend) throws IOException {
        super(OutputStream.nullOutputStream());
        this.descend = descend;
        enableReplaceObject(true);
    }

    /** The first object that a JDK object refers to, in its serial form. */
    static @Nullable Object firstPart(Object whole) {
        List<Object> met = walk(whole, false);
        return met.size() > 1 ? met.get(1) : null;
    }

    /** The object and all that it is composed of, down to the application's own objects. */
    static List<Object> parts(Object whole) {
        return walk(whole, true);
    }

    private static List<Object> walk(Object whole, boolean descend) {
        try (Innards stream = new Innards(descend)) {
            stream.writeObject(whole);
            return stream.met;
        } catch (IOException e) {
            throw new Fault("Plait cannot see into a " + whole.getClass().getName() + ".", e);
        }
    }

    @Override
    protected @Nullable Object replaceObject(Object part) {
        met.add(part);
        boolean enter = (descend || met.size() == 1) && part instanceof Serializable && Types.isJdk(part.getClass());
        return enter ? part : null;
    }
}
