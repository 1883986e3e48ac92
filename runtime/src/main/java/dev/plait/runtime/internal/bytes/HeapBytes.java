package dev.plait.runtime.internal.bytes;

/** Bytes that are on the heap. */
public final class HeapBytes extends StoredBytes {
    private final byte[] content;

    /** Takes the array over. */
    public HeapBytes(byte[] content) {
        this.content = content;
    }

    @Override
    public int length() {
        return content.length;
    }

    @Override
    public byte[] content() {
        return content;
    }

    @Override
    public byte[] toArray() {
        return content.clone();
    }
}
