package dev.plait.block;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.block.internal.device.ChannelDevice;
import dev.plait.block.internal.device.RingDevice;
import dev.plait.codec.internal.NativeLibrary;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DevicesTest {
    private static final long BLOCKS = 1 << 21;

    @TempDir
    Path directory;

    static Path sparse(Path path, long bytes) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            file.setLength(bytes);
        }
        return path;
    }

    /** The ring's own test program, built with ASan and UBSan. */
    static Path sanitized() {
        Tools.need(NativeLibrary.problem().isEmpty(), "the native library");
        Path build = Tools.CHECKOUT.resolve("codec-jni/target/native").toAbsolutePath();
        Tools.run("cmake", "--build", build, "--target", "ring_check");
        return build.resolve("ring_check");
    }

    @Test
    void plainJava() throws Exception {
        Path file = sparse(directory.resolve("device"), BLOCKS * 4096);
        DeviceSuite.check(() -> new ChannelDevice(file), BLOCKS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"buffered", "direct"})
    void ioUring(String mode) throws Exception {
        Path file = sparse(directory.resolve("device"), BLOCKS * 4096);
        assertThat(Tools.run(sanitized(), file, mode)).isEqualTo("The ring works.\n");
        DeviceSuite.check(() -> new RingDevice(file, mode.equals("direct")), BLOCKS);
    }
}
