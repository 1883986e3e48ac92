package dev.plait.codec;

import static dev.plait.codec.Photos.bytes;
import static dev.plait.codec.Photos.join;
import static dev.plait.codec.Photos.segment;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;

/** Writes sequential JPEGs of random coefficients, with the habits that libjpeg lacks. */
public final class OddEncoder {
    public int width = 203;
    public int height = 150;
    /** For each component, as in a frame header. */
    public int[] sampling = {0x22, 0x11, 0x11};
    /** The components of each scan; by default all in one. */
    public int[][] scans;

    public int restartInterval;
    /** -1 for random bits. */
    public int padding = 0xff;

    public boolean needlessZeroRuns;
    public boolean wideQuantization;
    /** Some blocks get larger coefficients than 8-bit samples produce. */
    public boolean huge;

    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final Random random = new Random(1);
    private int pending;
    private int pendingBits;

    public byte[] encode() {
        out.writeBytes(bytes(0xff, 0xd8));
        byte[] steps = new byte[wideQuantization ? 128 : 64];
        Arrays.fill(steps, (byte) 3);
        out.writeBytes(segment(0xdb, join(bytes(wideQuantization ? 0x10 : 0), steps)));
        byte[] frame = bytes(8, height >> 8, height, width >> 8, width, sampling.length);
        for (int c = 0; c < sampling.length; c++) {
            frame = join(frame, bytes(c + 1, sampling[c], 0));
        }
        out.writeBytes(segment(wideQuantization ? 0xc1 : 0xc0, frame));
        out.writeBytes(segment(0xdd, bytes(restartInterval >> 8, restartInterval)));
        int[][] all = {IntStream.range(0, sampling.length).toArray()};
        for (int[] scan : scans == null ? all : scans) {
            writeScan(scan);
        }
        out.writeBytes(bytes(0xff, 0xd9));
        return out.toByteArray();
    }

    private void writeScan(int[] components) {
        // A symbol is its own code: five bits for DC, eight for AC.
        out.writeBytes(segment(0xc4, join(table(0x00, 5, 16), table(0x10, 8, 255))));
        byte[] header = bytes(components.length);
        for (int c : components) {
            header = join(header, bytes(c + 1, 0));
        }
        out.writeBytes(segment(0xda, join(header, bytes(0, 63, 0))));
        int widest = Arrays.stream(sampling).map(s -> s >> 4).max().orElseThrow();
        int tallest = Arrays.stream(sampling).map(s -> s & 15).max().orElseThrow();
        boolean alone = components.length == 1;
        int own = alone ? sampling[components[0]] : 0x11;
        int mcus = divideUp(width * (own >> 4), 8 * widest) * divideUp(height * (own & 15), 8 * tallest);
        int blocks = Arrays.stream(components)
                .map(c -> alone ? 1 : (sampling[c] >> 4) * (sampling[c] & 15))
                .sum();
        for (int mcu = 0; mcu < mcus; mcu++) {
            if (restartInterval > 0 && mcu > 0 && mcu % restartInterval == 0) {
                pad();
                out.writeBytes(bytes(0xff, 0xd0 + (mcu / restartInterval - 1) % 8));
            }
            for (int block = 0; block < blocks; block++) {
                writeBlock();
            }
        }
        pad();
    }

    private void writeBlock() {
        boolean wild = huge && random.nextInt(200) < 1 + 20000 / (width * height);
        int size = random.nextInt(wild ? 16 : 3);
        put(size, 5);
        put(random.nextInt(), size);
        int k = 1;
        for (int count = random.nextInt(30); count > 0; count--) {
            int zeros = random.nextInt(1 + Math.min(k / 4, 14));
            if (k + zeros > 63) {
                break;
            }
            size = 1 + random.nextInt(wild ? 15 : Math.max(1, 3 - k / 6));
            put(zeros << 4 | size, 8);
            put(random.nextInt(), size);
            k += zeros + 1;
        }
        for (; needlessZeroRuns && k <= 48 && random.nextInt(4) == 0; k += 16) {
            put(0xf0, 8);
        }
        if (k < 64) {
            put(0, 8);
        }
    }

    private void pad() {
        put(padding < 0 ? random.nextInt() : padding, (8 - pendingBits) % 8);
    }

    private void put(int value, int count) {
        pending = pending << count | (value & ((1 << count) - 1));
        for (pendingBits += count; pendingBits >= 8; pendingBits -= 8) {
            int next = pending >> (pendingBits - 8) & 0xff;
            out.write(next);
            if (next == 0xff) {
                out.write(0);
            }
        }
    }

    private static byte[] table(int id, int codeLength, int symbols) {
        byte[] counts = new byte[16];
        counts[codeLength - 1] = (byte) symbols;
        return join(bytes(id), counts, bytes(IntStream.range(0, symbols).toArray()));
    }

    private static int divideUp(int value, int by) {
        return (value + by - 1) / by;
    }
}
