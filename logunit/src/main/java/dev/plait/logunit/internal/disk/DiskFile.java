package dev.plait.logunit.internal.disk;

import java.io.EOFException;
import java.io.IOException;

/** An open file. Until {@link #sync} returns, a power loss keeps or undoes each written sector on its own. */
public interface DiskFile extends AutoCloseable {
    long size() throws IOException;

    /** Reads exactly {@code length} bytes, or throws {@link EOFException}. */
    void read(long position, byte[] into, int offset, int length) throws IOException;

    default byte[] read(long position, int length) throws IOException {
        byte[] bytes = new byte[length];
        read(position, bytes, 0, length);
        return bytes;
    }

    void write(long position, byte[] from, int offset, int length) throws IOException;

    default void write(long position, byte[] bytes) throws IOException {
        write(position, bytes, 0, bytes.length);
    }

    /** Grows the file to at least this size with zeros that really occupy the disk. */
    void extend(long size) throws IOException;

    /** Makes the bytes and the size durable. After a failure they may be lost, although reads still show them. */
    void sync() throws IOException;

    @Override
    void close();
}
