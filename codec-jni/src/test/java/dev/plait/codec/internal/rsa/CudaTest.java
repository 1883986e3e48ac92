package dev.plait.codec.internal.rsa;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.codec.BatchedRsa;
import dev.plait.codec.Photos;
import dev.plait.codec.RsaException;
import dev.plait.codec.RsaKeys;
import java.io.File;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.interfaces.RSAPrivateCrtKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Everything on the way to a GPU but the GPU. Each case needs a process with its own library path. */
class CudaTest {
    private static final String CLASS_PATH = System.getProperty("java.class.path");

    @TempDir
    Path scratch;

    @BeforeAll
    static void requireLibrary() {
        Photos.requireLibrary();
    }

    @Test
    void nvrtcMakesPtxAndJCudaLaunchesOnStandInDriver() throws Exception {
        String nvrtc = nvrtc();
        for (String planted : List.of("JCudaDriver", "JNvrtc")) {
            Files.writeString(scratch.resolve("lib" + planted + "-12.6.0-linux-x86_64.so"), "must not be loaded");
        }
        run("", "cmake", "--build", "target/native", "--target", "stand_in_driver");
        assertThat(java(nvrtc + ":" + Path.of("target/native/stand-in").toAbsolutePath(), CLASS_PATH, Launch.class))
                .isEqualTo("stand-in: 57 right");
    }

    @Test
    void nvrtcMakesMachineCodeForGpuThatItKnows() throws Exception {
        assertThat(java(nvrtc(), CLASS_PATH, Compile.class)).isEqualTo("ELF true");
    }

    @Test
    void missingJCudaIsNamedAndOnlyTheGpuNeedsIt() throws Exception {
        String without = Arrays.stream(CLASS_PATH.split(File.pathSeparator))
                .filter(entry -> !entry.contains("jcuda"))
                .collect(Collectors.joining(File.pathSeparator));
        assertThat(java("", without, Launch.class))
                .contains("needs org.jcuda:jcuda")
                .endsWith("emulated lanes: 57 right");
    }

    @Test
    void standAloneCheckAgreesWithOpenSsl() throws Exception {
        run("", "cmake", "--build", "target/native", "--target", "rsa_check");
        assertThat(run("", "target/native/rsa_check").lines().filter(line -> line.contains("results equal OpenSSL's")))
                .hasSize(3);
    }

    static final class Launch {
        public static void main(String[] args) {
            try (BatchedRsa rsa = open()) {
                List<CompletableFuture<Boolean>> results = new ArrayList<>();
                for (int bits : new int[] {2048, 3072, 4096}) {
                    RSAPrivateCrtKey key = RsaKeys.edgeKey(bits);
                    BatchedRsa.Key prepared = BatchedRsa.Key.of(key).orElseThrow();
                    for (int i = 0; i < (bits == 2048 ? 51 : 3); i++) {
                        BigInteger answer = BigInteger.valueOf(i).pow(200);
                        results.add(rsa.apply(
                                        prepared,
                                        answer.modPow(key.getPublicExponent(), key.getModulus())
                                                .toByteArray())
                                .thenApply(result -> new BigInteger(1, result).equals(answer)));
                    }
                }
                System.out.println(rsa + ": "
                        + results.stream().filter(CompletableFuture::join).count() + " right");
            }
        }

        private static BatchedRsa open() {
            try {
                return BatchedRsa.onGpu();
            } catch (RsaException e) {
                System.out.println(e.getMessage());
                return BatchedRsa.emulated();
            }
        }
    }

    static final class Compile {
        public static void main(String[] args) {
            String image = new String(KernelCompiler.imageFor(90), StandardCharsets.ISO_8859_1);
            System.out.println(image.substring(1, 4) + " " + image.contains("plait_rsa_4096"));
        }
    }

    private static String nvrtc() {
        String directory = System.getenv("PLAIT_TEST_NVRTC");
        String how = "set PLAIT_TEST_NVRTC to the directory of libnvrtc.so.12, as .ci/run does";
        if (directory == null && System.getenv("CI") == null) {
            System.err.println("Skipped: " + how);
            Assumptions.abort(how);
        }
        assertThat(directory).as(how).isNotNull();
        return directory;
    }

    private String java(String libraryPath, String classPath, Class<?> main) throws Exception {
        return run(
                libraryPath,
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-Djava.io.tmpdir=" + scratch,
                "-cp",
                classPath,
                main.getName());
    }

    private static String run(String libraryPath, String... command) throws Exception {
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().put("LD_LIBRARY_PATH", libraryPath);
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }
}
