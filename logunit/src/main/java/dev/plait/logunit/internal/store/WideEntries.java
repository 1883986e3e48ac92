package dev.plait.logunit.internal.store;

import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.StreamEntry;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Remembers a checksum for each part of the large entries that were read last. An entry's own checksum covers all of it,
 * so without these each of its streams would have to read it whole. It belongs to one executor.
 */
final class WideEntries {
    private static final int MIN_PARTS = 4;
    private static final int MIN_RECORD_BYTES = 32 << 10;

    /** A part takes 12 bytes and an entry about 200, so this is at most 3% of the heap. */
    private static final int MAX_PARTS =
            (int) Math.min(1 << 20, Runtime.getRuntime().maxMemory() >> 11);

    private final Map<Long, Known> byAddress = new LinkedHashMap<>(16, 0.75f, true);
    private int parts;

    /** What a whole, intact record has shown. */
    static final class Known {
        private final Entry head;
        private final long[] streams;
        private final int[] checksums;

        private Known(Entry entry) {
            head = new Entry(entry.address(), entry.origin(), entry.commitMillis(), List.of());
            streams = entry.parts().stream()
                    .mapToLong(part -> KeyHash.hashStream(part.stream()))
                    .toArray();
            checksums = entry.parts().stream()
                    .mapToInt(part -> checksum(part.payload()))
                    .toArray();
        }

        /** Returns null unless that is the stream's payload. */
        @Nullable
        StreamEntry vouchFor(String stream, byte[] payload) {
            long hash = KeyHash.hashStream(stream);
            for (int i = 0; i < streams.length; i++) {
                if (streams[i] == hash && checksums[i] == checksum(payload)) {
                    return new StreamEntry(head.address(), head.origin(), head.commitMillis(), payload);
                }
            }
            return null;
        }
    }

    @Nullable
    Known find(long address) {
        return byAddress.get(address);
    }

    void note(Entry entry, int recordBytes) {
        if (entry.parts().size() >= MIN_PARTS
                && recordBytes >= MIN_RECORD_BYTES
                && !byAddress.containsKey(entry.address())) {
            byAddress.put(entry.address(), new Known(entry));
            parts += entry.parts().size();
            for (Iterator<Known> oldest = byAddress.values().iterator(); parts > MAX_PARTS; oldest.remove()) {
                parts -= oldest.next().streams.length;
            }
        }
    }

    private static int checksum(byte[] payload) {
        CRC32C crc = new CRC32C();
        crc.update(payload);
        return (int) crc.getValue();
    }
}
