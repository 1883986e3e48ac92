package dev.plait.runtime.internal.check;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.entry.KeyHash;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What decides the answers of one version of a shared class, as named hashes: each method's code, each field's type and
 * initial value, and the overriding methods of the classes that it uses. A server whose version has all of a client's
 * parts answers as that client would, whatever it has besides. Libraries are not read. Immutable.
 *
 * <pre>
 * description = (name:i32 hash:i32)*
 * </pre>
 */
public final class Behaviour {
    private static final int PART_BYTES = 2 * Integer.BYTES;

    private record Part(String name, int hash) {}

    private final Map<Integer, Part> parts = new HashMap<>();
    private final Map<Method, Part> accessors = new HashMap<>();
    private final byte[] common;
    private final List<String> missing;

    /** @param opened the class with its type arguments */
    public Behaviour(SharedClass shared, Type opened) {
        Survey survey = new Survey(shared.rawClass(), opened);
        for (SharedMethod method : shared.methods()) {
            if (method.kind() == SharedMethod.Kind.ACCESSOR) {
                String name = "the accessor " + method.method().getName()
                        + Arrays.toString(method.method().getParameterTypes());
                accessors.put(method.method(), new Part(name, Long.hashCode(survey.hashOf(method))));
            } else if (method.kind().logged()) {
                survey.addMutator(method);
            }
        }
        ByteWriter out = new ByteWriter();
        survey.finish().forEach((name, hash) -> {
            Part part = new Part(name, Long.hashCode(hash));
            parts.put(idOf(name), part);
            write(out, part);
        });
        accessors.values().forEach(part -> parts.put(idOf(part.name), part));
        this.common = out.toArray();
        this.missing = survey.missing();
    }

    /** The classes that its code refers to and its loader lacks. */
    public List<String> missing() {
        return missing;
    }

    /** What a call of this method depends on or, given null, what all do. Other accessors are free to differ. */
    public byte[] describe(@Nullable Method called) {
        Part own = called == null ? null : accessors.get(called);
        if (own == null) {
            return common;
        }
        return write(new ByteWriter(common.length + PART_BYTES).raw(common, 0, common.length), own)
                .toArray();
    }

    /** How this version falls short of a description, as a predicate, or null if it does not. */
    public @Nullable String shortfall(byte[] description) {
        String shortfall = null;
        for (ByteReader in = new ByteReader(description); in.remaining() > 0; ) {
            Part own = parts.get(in.i32());
            int hash = in.i32();
            if (own == null) {
                shortfall = "lacks a method, field or class of this client's";
            } else if (own.hash != hash) {
                return "differs from this client's in " + own.name;
            }
        }
        return shortfall;
    }

    private static ByteWriter write(ByteWriter out, Part part) {
        return out.i32(idOf(part.name)).i32(part.hash);
    }

    private static int idOf(String name) {
        return Long.hashCode(KeyHash.hashStream(name));
    }
}
