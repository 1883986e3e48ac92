package dev.plait.integration.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.blob.BlobStore;
import dev.plait.codec.JpegCodec;
import dev.plait.runtime.Plait;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JpegCommandsTest {
    @TempDir
    Path directory;

    private Path photo;

    @BeforeEach
    void takePhoto() throws IOException {
        Programs.require(
                JpegCodec.missingLibrary().isEmpty(), JpegCodec.missingLibrary().orElse("the native library"));
        BufferedImage image = new BufferedImage(300, 200, BufferedImage.TYPE_3BYTE_BGR);
        Random random = new Random(1);
        for (int i = 0; i < 300 * 200; i++) {
            image.setRGB(i % 300, i / 300, 0x010101 * (i % 300 / 2 + random.nextInt(40)));
        }
        photo = directory.resolve("My photo.JPG");
        ImageIO.write(image, "jpeg", photo.toFile());
    }

    @Test
    void filesComeBackWithTheirBytesTimeAndPermissions() throws Exception {
        Files.write(directory.resolve("empty"), new byte[0]);
        Files.setLastModifiedTime(photo, FileTime.fromMillis(1_000_000_000_000L));
        Files.setPosixFilePermissions(photo, PosixFilePermissions.fromString("r--r-----"));

        Programs.Result packed = jpeg("compress", "--best", "--out", "a/b", "My photo.JPG", "empty");
        Programs.Result restored =
                jpeg("decompress", "--threads", "1", "--out", "c", "a/b/My photo.JPG.plj", "a/b/empty.plj");

        assertThat(packed.status()).isZero();
        assertThat(packed.err()).contains("[1/2] My photo.JPG", "% saved", "[2/2] empty", "zstd alone");
        assertThat(packed.out()).startsWith("Compressed 2 of 2 files").hasLineCount(1);
        assertThat(restored.status()).isZero();
        Path copy = directory.resolve("c/My photo.JPG");
        assertThat(copy).hasSameBinaryContentAs(photo);
        assertThat(Files.getLastModifiedTime(copy)).isEqualTo(Files.getLastModifiedTime(photo));
        assertThat(Files.getPosixFilePermissions(copy)).isEqualTo(Files.getPosixFilePermissions(photo));
        assertThat(directory.resolve("c").toFile().list()).containsExactlyInAnyOrder("My photo.JPG", "empty");
    }

    @Test
    void nothingIsOverwrittenUnasked() throws Exception {
        Path output = Files.writeString(directory.resolve("My photo.JPG.plj"), "precious");
        Files.writeString(Files.createDirectory(directory.resolve("other")).resolve("My photo.JPG"), "namesake");

        Programs.Result refused = jpeg("compress", "--out", ".", "My photo.JPG");

        assertThat(refused.status()).isEqualTo(1);
        assertThat(refused.err()).contains("exists. Add --force");
        assertThat(output).hasContent("precious");

        Programs.Result forced = jpeg("compress", "--force", "--out", ".", "My photo.JPG", "other/My photo.JPG");

        assertThat(forced.status()).isEqualTo(1);
        assertThat(forced.err()).contains("was just written from My photo.JPG");
        assertThat(photo).hasBinaryContent(JpegCodec.create().decompress(Files.readAllBytes(output), 1 << 20));
    }

    @Test
    void eachBadFileIsExplainedAndLeavesNothingBehind() throws Exception {
        byte[] compressed = JpegCodec.create().compress(Files.readAllBytes(photo));
        Files.write(directory.resolve("good.PLJ"), compressed);
        Files.write(directory.resolve("cut\033.plj"), Arrays.copyOf(compressed, compressed.length - 1));

        Programs.Result result =
                jpeg("decompress", "--out", "out", "cut\033.plj", "absent.plj", ".", "My photo.JPG", "good.PLJ");

        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err())
                .contains("cut\\u001b.plj", "ends too soon", "no such file", "is a directory", "does not end in .plj")
                .hasLineCount(5);
        assertThat(directory.resolve("out").toFile().list()).containsExactly("good");
        assertThat(jpeg("compress", "--threads", "0", "--out", "out", "good.PLJ")
                        .status())
                .isEqualTo(2);
    }

    @Test
    void withoutTheLibraryZstdStillWorksAndAJpegSaysWhatToInstall() throws Exception {
        Files.write(directory.resolve("modelled.plj"), JpegCodec.create().compress(Files.readAllBytes(photo)));
        Path classes = directory.resolve("classes");
        Path built = Programs.CHECKOUT.resolve("codec-jni/target/classes");
        try (Stream<Path> all = Files.walk(built)) {
            for (Path file : all.filter(each -> !each.endsWith("libplait.so")).toList()) {
                Files.copy(file, classes.resolve(built.relativize(file)));
            }
        }
        List<String> plait = Programs.java(Programs.THIS_JDK, "dev.plait.cli.Main", "jpeg");
        plait.replaceAll(word -> word.replaceAll("[^:]*/codec-jni/target/[^:]*", classes.toString()));

        Programs.Result packed = run(plait, "compress", "--out", ".", "My photo.JPG");
        Programs.Result restored = run(plait, "decompress", "--out", "out", "My photo.JPG.plj", "modelled.plj");

        assertThat(packed.status()).isZero();
        assertThat(packed.err()).contains("Using zstd alone", "install CMake");
        assertThat(restored.err()).contains("modelled.plj: This build of Plait has no native library", "install CMake");
        assertThat(directory.resolve("out").toFile().list()).containsExactly("My photo.JPG");
        assertThat(directory.resolve("out/My photo.JPG")).hasSameBinaryContentAs(photo);

        try (Plait store = Plait.connect("file:" + directory.resolve("store"));
                InputStream in = Files.newInputStream(photo)) {
            BlobStore.open(store).put("photo", in);
        }
        plait.set(plait.indexOf("jpeg"), "blob");
        Programs.Result fetched = run(plait, "get", "--url", "file:store", "photo", "fetched");
        assertThat(fetched.status()).isEqualTo(1);
        assertThat(fetched.err())
                .contains("Cannot get 'photo'", "install CMake")
                .doesNotContain("\tat ");
        assertThat(directory.resolve("fetched")).doesNotExist();
    }

    @Test
    void anUnusableTemporaryDirectoryIsNamed() throws Exception {
        List<String> plait = Programs.java(Programs.THIS_JDK, "-Djava.io.tmpdir=absent", "dev.plait.cli.Main", "jpeg");

        Programs.Result result = run(plait, "compress", "--out", ".", "My photo.JPG");

        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err())
                .contains("My photo.JPG: zstd", "Set java.io.tmpdir")
                .doesNotContain("\tat ");
    }

    @Test
    void aFileManyTimesTheHeapPassesThrough() throws Exception {
        Path archive = directory.resolve("archive");
        byte[] filler = new byte[7 << 20];
        new Random(1).nextBytes(filler);
        try (OutputStream out = Files.newOutputStream(archive)) {
            for (int i = 0; i < 40; i++) {
                Files.copy(photo, out);
                out.write(filler);
            }
        }
        List<String> plait = Programs.java(Programs.THIS_JDK, "-Xmx128m", "dev.plait.cli.Main", "jpeg");

        assertThat(run(plait, "compress", "--threads", "4", "--out", ".", "archive")
                        .out())
                .contains("1 of 1");
        assertThat(run(plait, "decompress", "--threads", "4", "--out", "out", "archive.plj")
                        .out())
                .contains("1 of 1");
        assertThat(Files.mismatch(archive, directory.resolve("out/archive"))).isEqualTo(-1);
    }

    @Test
    void aBlobPassesThroughPipes() throws Exception {
        List<String> bench = Programs.java(Programs.THIS_JDK, "dev.plait.benchmarks.Main", "blob");

        Programs.Result result = run(bench, "--quick", "--json", "--megabytes", "9");

        assertThat(result.status()).as(result.err()).isZero();
        assertThat(result.out()).contains("throughput", "disk-after", "small-writes/upload");
    }

    @Test
    void theBenchmarkPrintsItsFigures() throws Exception {
        List<String> bench = Programs.java(Programs.THIS_JDK, "dev.plait.benchmarks.Main", "jpeg");

        Programs.Result result = run(bench, "--quick", "--json", "--no-lepton", ".");

        assertThat(result.status()).as(result.err()).isZero();
        assertThat(result.out()).contains("plait-best", "saved", "encode", "throughput", "decode-memory", "2-threads");
    }

    private Programs.Result jpeg(String... arguments) throws Exception {
        return run(Programs.java(Programs.THIS_JDK, "dev.plait.cli.Main", "jpeg"), arguments);
    }

    private Programs.Result run(List<String> program, String... arguments) throws Exception {
        List<String> command = new ArrayList<>(program);
        command.addAll(List.of(arguments));
        return Programs.run(directory, command);
    }
}
