package dev.plait.runtime.internal.bytes;

import lombok.AccessLevel;
import lombok.RequiredArgsConstructor;

/** Bytes that were left in the log. The checksum is what allows them to be read without the entry around them. */
@RequiredArgsConstructor(access = AccessLevel.PACKAGE)
public final class LoggedBytes extends StoredBytes {
    private final Pager pager;
    private final long address;
    private final int offset;
    private final int length;
    private final int checksum;

    @Override
    public int length() {
        return length;
    }

    @Override
    public byte[] content() {
        return pager.read(address, offset, length, checksum);
    }

    @Override
    public byte[] toArray() {
        return content();
    }
}
