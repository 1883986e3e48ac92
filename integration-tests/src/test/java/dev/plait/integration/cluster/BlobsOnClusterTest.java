package dev.plait.integration.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.blob.BlobStore;
import dev.plait.cli.Main;
import dev.plait.cli.internal.Commands;
import dev.plait.integration.process.Programs;
import dev.plait.runtime.Plait;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import javax.imageio.ImageWriteParam;
import javax.imageio.ImageWriter;
import javax.imageio.stream.ImageOutputStream;
import org.junit.jupiter.api.Test;

/** It takes the files under {@code PLAIT_JPEG_CORPUS} or {@code shared/jpeg} if there are any, beside those that it makes. */
class BlobsOnClusterTest extends WithCluster {
    @Test
    void everyFileRoundTripsThroughTheCommandsAndOutlivesANode() throws Exception {
        List<Path> files = new ArrayList<>(List.of(photo("baseline.jpg", false), photo("progressive.jpg", true)));
        files.addAll(corpus());
        Cluster cluster = cluster();
        cluster.found(0, 1, 2);
        String url = "--url=" + cluster.url(0, 1, 2);

        for (Path file : files) {
            run("blob", "put", url, file, file);
        }
        cluster.kill(0);
        Path copy = directory.resolve("copy");
        Path packed = directory.resolve("packed");
        for (Path file : files) {
            run("blob", "get", url, "--force", file, copy);
            assertThat(Files.mismatch(copy, file)).as("%s from the store", file).isEqualTo(-1);

            run("jpeg", "compress", "--force", "--out", packed, copy);
            run("jpeg", "decompress", "--force", "--out", packed, packed.resolve("copy.plj"));
            assertThat(Files.mismatch(packed.resolve("copy"), file))
                    .as("%s from .plj", file)
                    .isEqualTo(-1);
        }
        try (Plait plait = Plait.connect(cluster.url(1, 2))) {
            assertThat(BlobStore.open(plait).list("")).hasSameSizeAs(files);
        }
    }

    private static void run(Object... arguments) {
        StringWriter messages = new StringWriter();
        int status = Commands.of(Main.class)
                .setOut(new PrintWriter(messages))
                .setErr(new PrintWriter(messages))
                .execute(Arrays.stream(arguments).map(String::valueOf).toArray(String[]::new));
        assertThat(status).as(messages.toString()).isZero();
    }

    private static List<Path> corpus() throws IOException {
        String given = System.getenv("PLAIT_JPEG_CORPUS");
        Path root = given != null ? Path.of(given) : Programs.CHECKOUT.resolve("shared/jpeg");
        if (given == null && !Files.isDirectory(root)) {
            return List.of();
        }
        try (Stream<Path> all = Files.walk(root.toRealPath())) {
            return all.filter(Files::isRegularFile).sorted().toList();
        }
    }

    private Path photo(String name, boolean progressive) throws IOException {
        BufferedImage image = new BufferedImage(800, 600, BufferedImage.TYPE_3BYTE_BGR);
        Random random = new Random(1);
        for (int i = 0; i < 800 * 600; i++) {
            image.setRGB(i % 800, i / 800, 0x010101 * (i % 800 / 4 + random.nextInt(40)));
        }
        ImageWriter writer = ImageIO.getImageWritersByFormatName("jpeg").next();
        ImageWriteParam settings = writer.getDefaultWriteParam();
        settings.setProgressiveMode(progressive ? ImageWriteParam.MODE_DEFAULT : ImageWriteParam.MODE_DISABLED);
        Path file = directory.resolve(name);
        try (ImageOutputStream out = ImageIO.createImageOutputStream(file.toFile())) {
            writer.setOutput(out);
            writer.write(null, new IIOImage(image, null, null), settings);
        }
        return file;
    }
}
