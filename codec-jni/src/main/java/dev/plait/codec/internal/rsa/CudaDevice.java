package dev.plait.codec.internal.rsa;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.codec.RsaException;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.EnumMap;
import java.util.Map;
import java.util.stream.Stream;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUctx_flags;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdevice_attribute;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;
import jcuda.driver.CUstream_flags;
import jcuda.driver.JCudaDriver;

/**
 * The first GPU, through JCuda's driver API. Only this class and {@link KernelCompiler} name JCuda, so all else runs
 * without it. The context is the engine's own, and destroying it frees every stream and buffer.
 */
public final class CudaDevice extends Device {
    private final CUcontext context = new CUcontext();
    private final Map<KernelSize, CUfunction> kernels = new EnumMap<>(KernelSize.class);
    private final String name;

    private CudaDevice() {
        check(JCudaLibraries.firstCall(() -> JCudaDriver.cuInit(0)));
        CUdevice device = new CUdevice();
        check(JCudaDriver.cuDeviceGet(device, 0));
        byte[] text = new byte[256];
        check(JCudaDriver.cuDeviceGetName(text, text.length, device));
        name = new String(text, UTF_8).replaceFirst("(?s)\0.*", "");
        byte[] image = KernelCompiler.imageFor(
                10 * attribute(device, CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
                        + attribute(device, CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));

        // A thread that waits for its stream sleeps, and leaves the core to the caller.
        check(JCudaDriver.cuCtxCreate(context, CUctx_flags.CU_CTX_SCHED_BLOCKING_SYNC, device));
        try {
            CUmodule module = new CUmodule();
            check(JCudaDriver.cuModuleLoadData(module, image));
            for (KernelSize size : KernelSize.of(false)) {
                CUfunction kernel = new CUfunction();
                check(JCudaDriver.cuModuleGetFunction(kernel, module, "plait_rsa_" + size.bits));
                kernels.put(size, kernel);
            }
        } catch (RsaException e) {
            close();
            throw e;
        }
    }

    public static Device open() {
        return new CudaDevice();
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    int streams() {
        return 4;
    }

    @Override
    int maxJobs() {
        return 4096;
    }

    @Override
    Stream openStream(int words) {
        return new CudaStream((long) words * Integer.BYTES);
    }

    @Override
    void close() {
        JCudaDriver.cuCtxDestroy(context);
    }

    private final class CudaStream implements Stream {
        private final CUstream stream = new CUstream();
        private final Pointer pinned = new Pointer();
        private final CUdeviceptr onDevice = new CUdeviceptr();
        private final long capacityBytes;

        CudaStream(long capacityBytes) {
            this.capacityBytes = capacityBytes;
            check(JCudaDriver.cuCtxSetCurrent(context));
            check(JCudaDriver.cuStreamCreate(stream, CUstream_flags.CU_STREAM_NON_BLOCKING));
            check(JCudaDriver.cuMemAllocHost(pinned, capacityBytes));
            check(JCudaDriver.cuMemAlloc(onDevice, capacityBytes));
        }

        @Override
        public IntBuffer words() {
            return pinned.getByteBuffer(0, capacityBytes)
                    .order(ByteOrder.nativeOrder())
                    .asIntBuffer();
        }

        @Override
        public void run(KernelKey.Shape shape, int jobs, int used) {
            KernelSize size = shape.size();
            Pointer arguments = Pointer.to(
                    Pointer.to(onDevice), Pointer.to(new int[] {jobs}), Pointer.to(new int[] {shape.publicExponent()}));
            check(JCudaDriver.cuCtxSetCurrent(context));
            try {
                check(JCudaDriver.cuMemcpyHtoDAsync(onDevice, pinned, (long) used * Integer.BYTES, stream));
                check(JCudaDriver.cuLaunchKernel(
                        kernels.get(size),
                        size.blocksFor(jobs),
                        1,
                        1,
                        KernelSize.BLOCK_LANES,
                        1,
                        1,
                        0,
                        stream,
                        arguments,
                        null));
                check(JCudaDriver.cuMemcpyDtoHAsync(
                        pinned, onDevice, (long) jobs * size.jobWords() * Integer.BYTES, stream));
            } finally {
                // Even after a failure, no copy may be under way when the next batch is written.
                check(JCudaDriver.cuStreamSynchronize(stream));
            }
        }

        /** The driver does not clear freed memory, and this has held keys. */
        @Override
        public void close() {
            JCudaDriver.cuCtxSetCurrent(context);
            JCudaDriver.cuMemsetD8Async(onDevice, (byte) 0, capacityBytes, stream);
            JCudaDriver.cuStreamSynchronize(stream);
        }
    }

    private static int attribute(CUdevice device, int which) {
        int[] value = new int[1];
        check(JCudaDriver.cuDeviceGetAttribute(value, which, device));
        return value[0];
    }

    private static void check(int status) {
        if (status != CUresult.CUDA_SUCCESS) {
            throw new RsaException(
                    "The GPU's driver answered " + CUresult.stringFor(status) + ". nvidia-smi may say why.");
        }
    }
}
