package dev.plait.runtime.internal.codec;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import java.lang.reflect.Type;
import java.util.Arrays;

/** The key codec of one type. */
final class OrderedKeys implements KeyCodec<Object> {
    private final Type type;
    private final Class<?> boxed;
    private final KeyPart part;

    OrderedKeys(Type type, KeyPart part) {
        this.type = type;
        this.boxed = Types.boxed(Types.raw(type));
        this.part = part;
    }

    @Override
    public byte[] encode(Object key) {
        try {
            if (!boxed.isInstance(KeyPart.present(key))) {
                throw new Fault("the key is a " + key.getClass().getName() + ".");
            }
            ByteWriter out = new ByteWriter(32);
            part.write(key, out, true);
            return out.toArray();
        } catch (RuntimeException e) {
            throw Fault.report("store a key of type", type, e);
        }
    }

    @Override
    public Object decode(byte[] bytes) {
        try {
            Object key = part.read(new ByteReader(bytes), true);
            // One check finds every excess byte, overlong number and value out of range.
            if (!Arrays.equals(encode(key), bytes)) {
                throw new Fault("the bytes are damaged, or belong to another key type.");
            }
            return key;
        } catch (RuntimeException e) {
            throw Fault.report("read a key of type", type, e);
        }
    }

    @Override
    public String descriptor() {
        return part.descriptor();
    }

    @Override
    public boolean accepts(String storedDescriptor) {
        // Braces hold the constants of enums, so those are at the odd positions.
        String[] ours = descriptor().split("[{}]", -1);
        String[] theirs = storedDescriptor.split("[{}]", -1);
        boolean same = ours.length == theirs.length;
        for (int i = 0; same && i < ours.length; i++) {
            same = ours[i].equals(theirs[i])
                    || (i % 2 == 1 && (ours[i].startsWith(theirs[i] + ",") || theirs[i].startsWith(ours[i] + ",")));
        }
        return same;
    }
}
