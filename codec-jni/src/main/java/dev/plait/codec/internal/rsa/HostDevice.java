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
    private final boolean emulated;

    private HostDevice(boolean vector, boolean emulated) {
        this.vector = vector;
        this.emulated = emulated;
    }

    public static Device emulated() {
        return emulating(false);
    }

    /** The vector unit's kernel, for checking it on a processor that has none. */
    public static Device emulatedVector() {
        return emulating(true);
    }

    private static Device emulating(boolean vector) {
        NativeLibrary.problem().ifPresent(problem -> {
            throw new RsaException(problem);
        });
        return new HostDevice(vector, true);
    }

    public static Optional<Device> vector() {
        return NativeLibrary.problem().isEmpty() && hasIfma()
                ? Optional.of(new HostDevice(true, false))
                : Optional.empty();
    }

    @Override
    public String name() {
        return emulated ? "emulated lanes" : "AVX-512 IFMA";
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

    /** About a quarter of a second's work, which grows with the cube of the size. */
    @Override
    int backlog(KernelSize size) {
        int most = super.backlog(size);
        return vector ? Math.min(most, streams() * (int) (1024 * Math.pow(2048.0 / size.bits, 3))) : most;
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
                        runIfma(size.bits, bytes, jobs, shape.publicExponent(), emulated);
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

    private static native void runIfma(int bits, ByteBuffer words, int jobs, int publicExponent, boolean emulated)
            throws IOException;
}
