package dev.plait.logunit.internal.disk;

import java.io.IOException;

/** A second, slower place for files that no longer change. They stay readable through the {@link Disk}, by the same names. */
public interface ColdTier {
    /** One file on its way. Every call blocks, and nothing counts until {@link #finish}. */
    interface Move extends AutoCloseable {
        /** Compresses about so many more bytes, and returns whether that was all. */
        boolean advance(int bytes) throws IOException;

        /** Makes the cold copy durable, and then deletes the original. */
        void finish() throws IOException;

        @Override
        void close();
    }

    /** Whether the file is here, and so cannot be written. It does not block. */
    boolean holds(String name);

    /** What its files take, compressed. It does not block. */
    long bytes();

    /** Begins to move a file's first bytes; the rest are dropped. One move runs at a time. */
    Move move(String name, int length) throws IOException;
}
