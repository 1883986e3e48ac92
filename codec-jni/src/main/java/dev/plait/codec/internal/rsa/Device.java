package dev.plait.codec.internal.rsa;

import java.nio.IntBuffer;

/** Something that runs the kernel. Its failures are {@link dev.plait.codec.RsaException}s. */
public abstract class Device {
    Device() {}

    public abstract String name();

    /** Whether it takes keys in the vector unit's layout. */
    public boolean isVector() {
        return false;
    }

    /** How many batches may be in flight. */
    abstract int streams();

    abstract int maxJobs();

    /** How many jobs of this size it pays to have waiting. */
    int backlog(KernelSize size) {
        return Batcher.MAX_WAITING;
    }

    abstract Stream openStream(int words);

    /** Called once, after every stream has closed. */
    abstract void close();

    /** A buffer and the means to run it, for one thread at a time. */
    interface Stream {
        IntBuffer words();

        /** Runs the first {@code used} words and returns when the jobs among them hold their results. */
        void run(KernelKey.Shape shape, int jobs, int used);

        void close();
    }
}
