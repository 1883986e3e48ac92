package dev.plait.objects.internal.map;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;

/**
 * The keys of an index's tree. They sort by the index key, and then by the map's.
 *
 * <pre>
 * entry = index key, with each 0x00 as 0x00 0xff; 0x00 0x01; the map's key
 * </pre>
 */
public final class IndexKeys {
    private IndexKeys() {}

    static byte[] entry(byte[] indexKey, byte[] mapKey) {
        ByteArrayOutputStream out = escaped(indexKey, 1);
        out.writeBytes(mapKey);
        return out.toByteArray();
    }

    /** Below every entry of this index key, and above those of all lesser ones. */
    public static byte[] before(byte[] indexKey) {
        return escaped(indexKey, 1).toByteArray();
    }

    /** Above every entry of this index key, and below those of all greater ones. */
    public static byte[] after(byte[] indexKey) {
        return escaped(indexKey, 2).toByteArray();
    }

    static byte[] mapKeyOf(byte[] entry) {
        int end = 0;
        while (entry[end] != 0 || entry[end + 1] != 1) {
            end += entry[end] == 0 ? 2 : 1;
        }
        return Arrays.copyOfRange(entry, end + 2, entry.length);
    }

    private static ByteArrayOutputStream escaped(byte[] key, int terminator) {
        ByteArrayOutputStream out = new ByteArrayOutputStream(key.length + 32);
        for (byte b : key) {
            out.write(b);
            if (b == 0) {
                out.write(0xff);
            }
        }
        out.write(0);
        out.write(terminator);
        return out;
    }
}
