package dev.plait.objects.internal;

import dev.plait.runtime.Codec;
import dev.plait.runtime.CodecException;
import java.nio.ByteBuffer;
import java.util.Map;

/**
 * A map's whole state.
 *
 * <pre>
 * state = version:u8 (length:i32 key length:i32 value)*
 * </pre>
 */
public final class MapStateCodec implements Codec<MapState> {
    private static final byte VERSION = 1;

    @Override
    public byte[] encode(MapState state) {
        int size = 1;
        for (Map.Entry<byte[], byte[]> entry : MapState.entriesOf(state)) {
            size = Math.addExact(size, 2 * Integer.BYTES + entry.getKey().length + entry.getValue().length);
        }
        ByteBuffer out = ByteBuffer.allocate(size).put(VERSION);
        for (Map.Entry<byte[], byte[]> entry : MapState.entriesOf(state)) {
            out.putInt(entry.getKey().length).put(entry.getKey());
            out.putInt(entry.getValue().length).put(entry.getValue());
        }
        return out.array();
    }

    @Override
    public MapState decode(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        if (!in.hasRemaining() || in.get() != VERSION) {
            throw new CodecException("The map is stored in a format that this version cannot read. Upgrade Plait.");
        }
        MapState state = new MapState();
        while (in.hasRemaining()) {
            state.set(next(in), next(in));
        }
        return state;
    }

    private static byte[] next(ByteBuffer in) {
        int length = in.remaining() < Integer.BYTES ? -1 : in.getInt();
        if (length < 0 || length > in.remaining()) {
            throw new CodecException("The map's stored state ends early.");
        }
        byte[] bytes = new byte[length];
        in.get(bytes);
        return bytes;
    }
}
