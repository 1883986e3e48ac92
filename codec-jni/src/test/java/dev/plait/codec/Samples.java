package dev.plait.codec;

import static dev.plait.codec.Photos.bytes;
import static dev.plait.codec.Photos.find;
import static dev.plait.codec.Photos.join;
import static dev.plait.codec.Photos.segment;
import static dev.plait.codec.Photos.splice;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/** One JPEG for each habit of cameras and editors. Nearly all of each is scan data, which the codec has to model. */
public final class Samples {
    private Samples() {}

    /** Saves them in a directory, as seeds for the fuzzers. */
    public static void main(String[] args) throws IOException {
        for (Map.Entry<String, byte[]> sample : all(48, 40).entrySet()) {
            Files.write(Path.of(args[0], sample.getKey().replace(' ', '-') + ".jpg"), sample.getValue());
        }
    }

    public static Map<String, byte[]> all(int width, int height) {
        Map<String, byte[]> all = new LinkedHashMap<>();
        byte[] baseline = Photos.baseline(width, height);
        byte[] progressive = Photos.progressive(width, height);
        all.put("baseline", baseline);
        all.put("progressive", progressive);
        all.put("grey", Photos.write(Photos.scene(width, height, 1), 1f, false));
        all.put("progressive grey", Photos.write(Photos.scene(width, height, 1), 1f, true));
        all.put("CMYK", Photos.write(Photos.scene(width, height, 4), 0.8f, false));
        all.put("progressive CMYK", Photos.write(Photos.scene(width, height, 4), 0.8f, true));
        byte[] bare = baseline;
        for (int at = find(bare, 0xc4, 0); at >= 0; at = find(bare, 0xc4, 0)) {
            bare = splice(bare, at, 2 + ((bare[at + 2] & 0xff) << 8 | (bare[at + 3] & 0xff)), bytes());
        }
        all.put("no Huffman tables", bare);
        all.put("stray bytes in the header", splice(baseline, find(baseline, 0xc0, 0), 0, bytes(1, 2, 0xff, 0, 0xff)));
        all.put("height given late", splice(baseline, find(baseline, 0xc0, 0) + 5, 2, bytes(0, 0)));
        all.put("trailing data", join(baseline, Photos.noise(200)));
        all.put("leading data", join(Photos.noise(200), baseline));
        all.put("thumbnail", splice(baseline, 2, 0, segment(0xe1, join(bytes('E', 'x', 'i', 'f'), progressive))));
        all.put("gain map", join(baseline, progressive));
        all.put("truncated", Arrays.copyOf(baseline, baseline.length * 4 / 5));
        all.put("truncated progressive", Arrays.copyOf(progressive, progressive.length * 4 / 5));
        all.put("zero-filled end", join(all.get("truncated"), new byte[600]));
        addOddOnes(all, width, height);
        return all;
    }

    private static void addOddOnes(Map<String, byte[]> all, int width, int height) {
        Map<String, Consumer<OddEncoder>> habits = new LinkedHashMap<>();
        for (int[] sampling : new int[][] {
            {0x11, 0x11, 0x11},
            {0x21, 0x11, 0x11},
            {0x12, 0x11, 0x11},
            {0x41, 0x11, 0x11},
            {0x22, 0x12, 0x21},
            {0x11, 0x22, 0x22},
            {0x31, 0x21, 0x13},
            {0x22, 0x11, 0x11, 0x22},
            {0x22}
        }) {
            habits.put(
                    "sampling "
                            + Arrays.toString(sampling).replaceAll("\\W+", " ").trim(),
                    e -> e.sampling = sampling);
        }
        habits.put("a scan for each component", e -> e.scans = new int[][] {{0}, {1}, {2}});
        habits.put("two scans", e -> e.scans = new int[][] {{0}, {1, 2}});
        habits.put("restarts", e -> e.restartInterval = 2);
        habits.put("needless zero runs", e -> e.needlessZeroRuns = true);
        habits.put("16-bit quantization", e -> e.wideQuantization = true);
        habits.put("huge coefficients", e -> e.huge = true);
        for (int padding : new int[] {0, -1}) {
            habits.put(padding == 0 ? "zero padding" : "random padding", e -> {
                e.restartInterval = 5;
                e.padding = padding;
            });
        }
        habits.forEach((name, habit) -> {
            OddEncoder encoder = new OddEncoder();
            encoder.width = width;
            encoder.height = height;
            habit.accept(encoder);
            all.put(name, encoder.encode());
        });
        byte[] restarts = all.get("restarts");
        int marker = find(restarts, 0xd1, 0);
        all.put("stray bytes before a restart", splice(restarts, marker, 0, bytes(7, 7, 0xff)));
        all.put("misnumbered restart", splice(restarts, marker + 1, 1, bytes(0xd6)));
        all.put("missing bytes in an interval", splice(restarts, marker + 20, 60, bytes()));
        all.put("restart after the last MCU", splice(restarts, restarts.length - 2, 0, bytes(0xff, 0xd3)));
    }
}
