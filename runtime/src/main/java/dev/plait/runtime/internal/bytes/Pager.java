package dev.plait.runtime.internal.bytes;

import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.local.Slices;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.client.LogAccess;
import java.util.Arrays;
import java.util.zip.CRC32C;
import lombok.RequiredArgsConstructor;

/** Reads back the bytes that were left in one stream. Thread-safe. */
@RequiredArgsConstructor
public final class Pager {
    private final LogAccess log;
    private final Slices slices;
    private final String stream;

    byte[] read(long address, int offset, int length, int checksum) {
        PagedReads.ofThread().admit(length);
        byte[] slice = slices.read(stream, address, offset, length);
        if (slice != null && slice.length == length && checksum(slice) == checksum) {
            return slice;
        }
        try {
            StreamPage page = log.read(StreamRange.forward(stream, address - 1, address), log.deadline())
                    .await();
            return Arrays.copyOfRange(page.entries().get(0).payload(), offset, offset + length);
        } catch (PlaitException e) {
            throw new LostBytes(e);
        }
    }

    static int checksum(byte[] content) {
        CRC32C crc = new CRC32C();
        crc.update(content);
        return (int) crc.getValue();
    }
}
