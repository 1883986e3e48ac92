package dev.plait.codec.internal.rsa;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.plait.codec.RsaException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import jcuda.nvrtc.JNvrtc;
import jcuda.nvrtc.nvrtcProgram;
import jcuda.nvrtc.nvrtcResult;

/** Compiles the kernel's source, which is in the jar, with NVRTC. It needs no GPU. */
final class KernelCompiler {
    private static final String[] HEADERS = {"rsa/kernel.h", "rsa/montgomery.h", "rsa/layout.h", "rsa/warp_cuda.h"};

    private KernelCompiler() {}

    /**
     * Machine code if NVRTC knows this architecture (90 for sm_90), since a driver that is older than NVRTC refuses its
     * PTX. For a newer GPU it is PTX, which the driver compiles.
     */
    static byte[] imageFor(int architecture) {
        int[] count = new int[1];
        try {
            check(JCudaLibraries.firstCall(() -> JNvrtc.nvrtcGetNumSupportedArchs(count)));
        } catch (LinkageError e) {
            throw new RsaException(
                    "RSA on a GPU needs NVRTC 12 (libnvrtc.so.12) on LD_LIBRARY_PATH. It is in the CUDA toolkit, and in"
                            + " PyPI's nvidia-cuda-nvrtc-cu12.",
                    e);
        }
        int[] known = new int[count[0]];
        check(JNvrtc.nvrtcGetSupportedArchs(known));
        int nearest = Arrays.stream(known)
                .filter(each -> each <= architecture)
                .max()
                .orElseThrow(() -> new RsaException("This GPU (sm_" + architecture + ") is too old for NVRTC 12."));
        return compile(nearest, nearest == architecture);
    }

    private static byte[] compile(int architecture, boolean machineCode) {
        nvrtcProgram program = new nvrtcProgram();
        String[] headers = Arrays.stream(HEADERS).map(KernelCompiler::source).toArray(String[]::new);
        check(JNvrtc.nvrtcCreateProgram(
                program, source("rsa/kernel.cu"), "kernel.cu", headers.length, headers, HEADERS));
        try {
            String[] options = {"--std=c++17", "--gpu-architecture=" + (machineCode ? "sm_" : "compute_") + architecture
            };
            String[] text = new String[1];
            if (JNvrtc.nvrtcCompileProgram(program, options.length, options) != nvrtcResult.NVRTC_SUCCESS) {
                check(JNvrtc.nvrtcGetProgramLog(program, text));
                throw new RsaException("NVRTC could not compile the RSA kernel: " + text[0]);
            }
            if (!machineCode) {
                check(JNvrtc.nvrtcGetPTX(program, text));
                return (text[0] + '\0').getBytes(UTF_8);
            }
            long[] size = new long[1];
            check(JNvrtc.nvrtcGetCUBINSize(program, size));
            byte[] image = new byte[Math.toIntExact(size[0])];
            check(JNvrtc.nvrtcGetCUBIN(program, image));
            return image;
        } finally {
            JNvrtc.nvrtcDestroyProgram(program);
        }
    }

    private static String source(String name) {
        try (InputStream in = KernelCompiler.class.getResourceAsStream("/dev/plait/codec/internal/" + name)) {
            return new String(requireNonNull(in, name).readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void check(int status) {
        if (status != nvrtcResult.NVRTC_SUCCESS) {
            throw new RsaException("NVRTC failed with " + nvrtcResult.stringFor(status) + ".");
        }
    }
}
