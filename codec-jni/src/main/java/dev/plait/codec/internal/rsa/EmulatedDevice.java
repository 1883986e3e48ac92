package dev.plait.codec.internal.rsa;

import dev.plait.codec.RsaException;
import dev.plait.codec.internal.NativeLibrary;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.stream.Stream;

/** The kernel as compiled for the host. */
public final class EmulatedDevice extends Device {
    private EmulatedDevice() {}

    public static Device open() {
        NativeLibrary.problem().ifPresent(problem -> {
            throw new RsaException(problem);
        });
        return new EmulatedDevice();
    }

    @Override
    public String name() {
        return "emulated lanes";
    }

    @Override
    int streams() {
        return 2;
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
                int warps = shape.size().blocksFor(jobs) * KernelSize.BLOCK_LANES / 32;
                try {
                    emulate(shape.size().bits, bytes, jobs, shape.publicExponent(), warps);
                } catch (IOException e) {
                    throw new RsaException("The emulated kernel failed: " + e.getMessage(), e);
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
}
