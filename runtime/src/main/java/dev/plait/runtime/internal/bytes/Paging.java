package dev.plait.runtime.internal.bytes;

import dev.plait.runtime.Bytes;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One decoding of something that was read from the log, on one thread. It turns the large {@link Bytes} that are met into
 * references, and estimates the heap that the result takes.
 *
 * <p>The codec does not say where it found a value, so this searches the source for it, onward from the last. Any equal
 * run will do, and a value that is not found cheaply stays on the heap.
 */
public final class Paging implements AutoCloseable {
    private static final ThreadLocal<@Nullable Paging> CURRENT = new ThreadLocal<>();
    private static final int MIN_PAGED_BYTES = 256;
    private static final int BYTES_OBJECT_HEAP = 40;

    /** Roughly what decoding makes of a stored byte. */
    private static final int HEAP_PER_BYTE = 3;

    private final @Nullable Pager pager;
    private final byte[] source;
    private final List<Long> addresses;
    private final int partBytes;
    private int cursor;
    private long effortLeft;
    private long contentBytes;
    private long contentHeap;

    /**
     * Takes a source that is the payloads at these addresses, joined.
     *
     * @param pager null to keep everything on the heap
     * @param partBytes the length of each payload but the last
     */
    public Paging(@Nullable Pager pager, byte[] source, List<Long> addresses, int partBytes) {
        this.pager = pager;
        this.source = source;
        this.addresses = addresses;
        this.partBytes = partBytes;
        this.effortLeft = 4L * source.length;
        CURRENT.set(this);
    }

    /** Takes over an array that has just been decoded. */
    public static Bytes bytesOf(byte[] content) {
        Paging paging = CURRENT.get();
        return paging == null ? new HeapBytes(content) : paging.place(content);
    }

    private Bytes place(byte[] content) {
        contentBytes += content.length;
        contentHeap += BYTES_OBJECT_HEAP;
        int start = pager == null || content.length < MIN_PAGED_BYTES ? -1 : find(content);
        if (pager == null || start < 0 || start % partBytes + content.length > partBytes) {
            contentHeap += content.length;
            return new HeapBytes(content);
        }
        return new LoggedBytes(
                pager, addresses.get(start / partBytes), start % partBytes, content.length, Pager.checksum(content));
    }

    private int find(byte[] content) {
        for (int start = cursor; start <= source.length - content.length && effortLeft-- > 0; start++) {
            if (source[start] == content[0]) {
                int equal = Arrays.mismatch(source, start, start + content.length, content, 0, content.length);
                if (equal < 0) {
                    cursor = start + content.length;
                    return start;
                }
                effortLeft -= equal / Long.BYTES;
            }
        }
        return -1;
    }

    /** The heap taken by what has been decoded, given its stored size. */
    public long heapBytes(long storedBytes) {
        return contentHeap + HEAP_PER_BYTE * Math.max(0, storedBytes - contentBytes);
    }

    @Override
    public void close() {
        CURRENT.set(null);
    }
}
