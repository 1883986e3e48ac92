package dev.plait.codec;

import dev.plait.codec.internal.rsa.Batcher;
import dev.plait.codec.internal.rsa.CudaDevice;
import dev.plait.codec.internal.rsa.Device;
import dev.plait.codec.internal.rsa.HostDevice;
import dev.plait.codec.internal.rsa.KernelKey;
import java.security.interfaces.RSAPrivateCrtKey;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * RSA's private operation, in batches on a GPU or on the processor's vector unit. Thread-safe; no method but the
 * factories and {@link #close} blocks.
 *
 * <p>A batch is whatever is waiting when a stream falls free, so nothing waits on a timer. Every input is blinded, and
 * every result is verified with the public exponent before it is released. A future fails with {@link RsaException} if
 * that check or the device fails, or if 65,536 operations are waiting already. Futures complete on the engine's own
 * threads: hand slow work to another.
 */
public final class BatchedRsa implements AutoCloseable {
    private final Device device;
    private final Batcher batcher;

    BatchedRsa(Device device) {
        this.device = device;
        this.batcher = new Batcher(device);
    }

    /**
     * Compiles the kernel for the first GPU, which takes some seconds.
     *
     * @throws RsaException naming what is missing: JCuda, NVIDIA's driver, a GPU or NVRTC
     */
    public static BatchedRsa onGpu() {
        try {
            return new BatchedRsa(CudaDevice.open());
        } catch (LinkageError e) {
            throw new RsaException(
                    e instanceof NoClassDefFoundError
                                    && String.valueOf(e.getMessage()).startsWith("jcuda/")
                            ? "RSA on a GPU needs org.jcuda:jcuda and jcuda-natives 12.6.0 on the class path."
                            : "RSA on a GPU needs NVIDIA's driver (libcuda.so.1) on x86-64 Linux, and it did not load.",
                    e);
        }
    }

    /** Runs the same kernel on the CPU with the warp's lanes emulated. It is for checking, and is slow. */
    public static BatchedRsa emulated() {
        return new BatchedRsa(HostDevice.emulated());
    }

    /**
     * Runs the kernel on AVX-512 IFMA, four operations at a time on a thread for each processor. Empty if the processor
     * lacks that, or the native library does not load.
     */
    public static Optional<BatchedRsa> onVectorUnit() {
        return HostDevice.vector().map(BatchedRsa::new);
    }

    /** A private key in the kernel's form. Preparing one takes about as long as a signature, so keep it. */
    public static final class Key {
        private final KernelKey forWarp;
        private final KernelKey forVectorUnit;

        private Key(KernelKey forWarp, KernelKey forVectorUnit) {
            this.forWarp = forWarp;
            this.forVectorUnit = forVectorUnit;
        }

        /** Empty unless the key has two primes, of 2,040 bits or more together and at most 2,048 each, and an exponent below 2^32. */
        public static Optional<Key> of(RSAPrivateCrtKey key) {
            return KernelKey.of(key, false)
                    .map(forWarp -> new Key(forWarp, KernelKey.of(key, true).orElseThrow()));
        }

        public int modulusBits() {
            return forWarp.modulusBits();
        }
    }

    /** The signature of a message, which this hashes. */
    public CompletableFuture<byte[]> sign(Key key, RsaPadding padding, byte[] message) {
        return apply(key, padding.encode(message, key.modulusBits()));
    }

    /**
     * Raises a big-endian block to the private exponent. The result is as long as the modulus.
     *
     * @throws IllegalArgumentException if the block is not below the modulus
     */
    public CompletableFuture<byte[]> apply(Key key, byte[] block) {
        return batcher.submit(laidOut(key), block);
    }

    /**
     * How many operations with such a key it pays to have waiting; a caller with a deadline signs the rest by other
     * means. On the vector unit that is 1,024 for each processor at 2048 bits, and 128 at 4096.
     */
    public int backlog(Key key) {
        return batcher.backlog(laidOut(key));
    }

    private KernelKey laidOut(Key key) {
        return device.isVector() ? key.forVectorUnit : key.forWarp;
    }

    /** The device's name. */
    @Override
    public String toString() {
        return device.name();
    }

    /** Fails what is waiting, and gives the batches in flight five seconds to finish. */
    @Override
    public void close() {
        batcher.close();
    }
}
