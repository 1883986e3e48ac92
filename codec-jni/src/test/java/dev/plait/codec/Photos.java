package dev.plait.codec;

import static org.assertj.core.api.Assertions.assertThat;

import java.awt.image.BufferedImage;
import java.awt.image.DataBuffer;
import java.awt.image.Raster;
import java.awt.image.WritableRaster;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Random;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import javax.imageio.ImageWriteParam;
import javax.imageio.ImageWriter;
import javax.imageio.stream.MemoryCacheImageOutputStream;
import org.junit.jupiter.api.Assumptions;

/** Pictures as the JDK's libjpeg writes them, and the means to spoil them. */
public final class Photos {
    private Photos() {}

    /** Skips the test, saying why, except in CI. */
    public static void requireLibrary() {
        if (System.getenv("CI") == null && JpegCodec.missingLibrary().isPresent()) {
            System.err.println("Skipped: " + JpegCodec.missingLibrary().get());
            Assumptions.abort(JpegCodec.missingLibrary().get());
        }
        assertThat(JpegCodec.missingLibrary()).isEmpty();
    }

    public static byte[] baseline(int width, int height) {
        return write(scene(width, height, 3), 0.9f, false);
    }

    public static byte[] progressive(int width, int height) {
        return write(scene(width, height, 3), 0.9f, true);
    }

    /** Waves, tiles with sharp edges, and grain. */
    public static WritableRaster scene(int width, int height, int bands) {
        WritableRaster raster = Raster.createInterleavedRaster(DataBuffer.TYPE_BYTE, width, height, bands, null);
        Random random = new Random(width);
        for (int y = 0; y < height; y++) {
            for (int x = 0; x < width; x++) {
                int wave = Math.abs((x * x / 97 + 3 * y) % 120 - 60) + random.nextInt(2 + y / 24 % 12);
                int tile = ((x + y / 3) / 37 * 31 + y / 29 * 17) % 5;
                for (int band = 0; band < bands; band++) {
                    raster.setSample(x, y, band, 40 + wave / (1 + band) + tile * (25 - 9 * band));
                }
            }
        }
        return raster;
    }

    public static byte[] write(Raster raster, float quality, boolean progressive) {
        ImageWriter writer = ImageIO.getImageWritersByFormatName("jpeg").next();
        ImageWriteParam options = writer.getDefaultWriteParam();
        options.setCompressionMode(ImageWriteParam.MODE_EXPLICIT);
        options.setCompressionQuality(quality);
        options.setProgressiveMode(progressive ? ImageWriteParam.MODE_DEFAULT : ImageWriteParam.MODE_DISABLED);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (MemoryCacheImageOutputStream out = new MemoryCacheImageOutputStream(bytes)) {
            writer.setOutput(out);
            writer.write(null, image(raster), options);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            writer.dispose();
        }
        return bytes.toByteArray();
    }

    private static IIOImage image(Raster raster) {
        if (raster.getNumBands() == 4) {
            return new IIOImage(raster, null, null);
        }
        int type = raster.getNumBands() == 1 ? BufferedImage.TYPE_BYTE_GRAY : BufferedImage.TYPE_3BYTE_BGR;
        var image = new BufferedImage(raster.getWidth(), raster.getHeight(), type);
        image.setData(raster);
        return new IIOImage(image, null, null);
    }

    /** The offset of the first such marker at or after {@code from}, or -1. */
    public static int find(byte[] file, int marker, int from) {
        for (int at = from; at + 1 < file.length; at++) {
            if (file[at] == (byte) 0xff && file[at + 1] == (byte) marker) {
                return at;
            }
        }
        return -1;
    }

    public static byte[] splice(byte[] file, int at, int removed, byte[] inserted) {
        return join(Arrays.copyOf(file, at), inserted, Arrays.copyOfRange(file, at + removed, file.length));
    }

    public static byte[] join(byte[]... parts) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Arrays.stream(parts).forEach(out::writeBytes);
        return out.toByteArray();
    }

    public static byte[] bytes(int... values) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Arrays.stream(values).forEach(out::write);
        return out.toByteArray();
    }

    public static byte[] segment(int marker, byte[] body) {
        return join(bytes(0xff, marker, (body.length + 2) >> 8, body.length + 2), body);
    }

    public static byte[] noise(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return bytes;
    }
}
