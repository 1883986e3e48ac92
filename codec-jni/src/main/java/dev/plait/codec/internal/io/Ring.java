package dev.plait.codec.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.codec.internal.NativeLibrary;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** An io_uring on one {@link Disk}, for one thread at a time. */
public final class Ring implements AutoCloseable {
    /** The most operations that may be unfinished at once. */
    public static final int DEPTH = 256;

    private final ByteBuffer completions =
            ByteBuffer.allocateDirect(DEPTH * 2 * Integer.BYTES).order(ByteOrder.nativeOrder());
    private long handle;

    /** In the order of the native enum. */
    public enum Operation {
        READ,
        WRITE,
        SYNC,
        /** Gives a range's space back to whatever lies beneath. */
        RELEASE
    }

    /** Hears how an operation has ended. */
    public interface Listener {
        /** The result counts the bytes that were transferred, which may be too few, or is a negative errno. */
        void onCompletion(int tag, int result);
    }

    /** A locked file, block device or NVMe namespace. It must outlive its rings. */
    public static final class Disk implements AutoCloseable {
        private final long bytes;
        private long handle;

        public Disk(Path path, boolean direct) throws IOException {
            NativeLibrary.require();
            handle = openDisk(path.toString().getBytes(UTF_8), direct);
            bytes = diskBytes(handle);
        }

        public long bytes() {
            return bytes;
        }

        /** Writes a direct buffer to a file or block device on this thread. The result is as for a completion. */
        public int writeNow(long offset, ByteBuffer buffer) throws IOException {
            return writeDisk(open(handle), offset, buffer, buffer.position(), buffer.remaining());
        }

        @Override
        public synchronized void close() {
            closeDisk(handle);
            handle = 0;
        }
    }

    public Ring(Disk disk) throws IOException {
        handle = openRing(open(disk.handle), DEPTH);
    }

    /** It is readable while there are completions. */
    public int descriptor() {
        return descriptor(open(handle));
    }

    /**
     * A read or write is of the remaining bytes of a direct buffer, which the caller must keep until the completion.
     * Other operations have a length instead.
     */
    @SuppressWarnings("EnumOrdinal")
    public void prepare(Operation operation, long offset, @Nullable ByteBuffer buffer, int length, int tag)
            throws IOException {
        int start = buffer == null ? 0 : buffer.position();
        prepare(
                open(handle),
                operation.ordinal(),
                offset,
                buffer,
                start,
                buffer == null ? length : buffer.remaining(),
                tag);
    }

    /** Submits what has been prepared, and reports what has ended. The listener may prepare more. */
    public void turn(boolean wait, Listener listener) throws IOException {
        int count = turn(open(handle), completions, DEPTH, wait);
        for (int i = 0; i < count; i++) {
            listener.onCompletion(completions.getInt(8 * i), completions.getInt(8 * i + 4));
        }
    }

    @Override
    public void close() {
        closeRing(handle);
        handle = 0;
    }

    private static long open(long handle) {
        if (handle == 0) {
            throw new IllegalStateException("It is closed.");
        }
        return handle;
    }

    private static native long openDisk(byte[] path, boolean direct) throws IOException;

    private static native long diskBytes(long disk);

    private static native int writeDisk(long disk, long offset, ByteBuffer buffer, int start, int length)
            throws IOException;

    private static native void closeDisk(long disk);

    private static native long openRing(long disk, int depth) throws IOException;

    private static native int descriptor(long ring);

    private static native void prepare(
            long ring, int operation, long offset, @Nullable ByteBuffer buffer, int start, int length, int tag)
            throws IOException;

    private static native int turn(long ring, ByteBuffer completions, int room, boolean wait) throws IOException;

    private static native void closeRing(long ring);
}
