package dev.plait.codec.internal.rsa;

import dev.plait.codec.RsaException;
import dev.plait.codec.internal.NativeLibrary;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.Optional;
import java.util.stream.Stream;

/** The kernel as compiled for the host: with a GPU's lanes emulated, or on the lanes of AVX-512. */
public final class HostDevice extends Device {
    private final boolean vector;

    private HostDevice(boolean vector) {
        this.vector = vector;
    }

    public static Device emulated() {
        NativeLibrary.problem().ifPresent(problem -> {
            throw new RsaException(problem);
        });
        return new HostDevice(false);
    }

    public static Optional<Device> vector() {
        return NativeLibrary.problem().isEmpty() && hasIfma() ? Optional.of(new HostDevice(true)) : Optional.empty();
    }

    @Override
    public String name() {
        return vector ? "AVX-512 IFMA" : "emulated lanes";
    }

    @Override
    public boolean isVector() {
        return vector;
    }

    @Override
    int streams() {
        return vector ? Runtime.getRuntime().availableProcessors() : 2;
    }

    @Override
    int maxJobs() {
        return 16;
    }

    @Override
    Stream openStream(int capacity) {
        ByteBuffer bytes = ByteBuffer.allocateDirect(capacity * Integer.BYTES).order(ByteOrder.nativeOrder());
        return new Stream() {
            @Override
            public IntBuffer words() {
                return bytes.asIntBuffer();
            }

            @Override
            public void run(KernelKey.Shape shape, int jobs, int used) {
                KernelSize size = shape.size();
                try {
                    if (vector) {
                        runIfma(size.bits, bytes, jobs, shape.publicExponent());
                    } else {
                        emulate(
                                size.bits,
                                bytes,
                                jobs,
                                shape.publicExponent(),
                                size.blocksFor(jobs) * KernelSize.BLOCK_LANES / 32);
                    }
                } catch (IOException e) {
                    throw new RsaException("The kernel failed: " + e.getMessage(), e);
                }
            }

            @Override
            public void close() {}
        };
    }

    @Override
    void close() {}

    private static native void emulate(int bits, ByteBuffer words, int jobs, int publicExponent, int warps)
            throws IOException;

    private static native boolean hasIfma();

    private static native void runIfma(int bits, ByteBuffer words, int jobs, int publicExponent) throws IOException;
}
