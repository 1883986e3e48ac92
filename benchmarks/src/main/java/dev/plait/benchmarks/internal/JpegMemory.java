package dev.plait.benchmarks.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.codec.JpegCodec;
import dev.plait.runtime.PlaitException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Measures by how much decoding one file raises a new JVM's peak resident size. The heap is touched beforehand, so the
 * rest is native memory: the codec's, its libraries', and whatever the JVM takes to load and compile classes.
 */
public final class JpegMemory {
    private JpegMemory() {}

    static double mebibytesToDecode(Path file, JpegCodec codec) throws IOException, InterruptedException {
        List<String> options = List.of("-Xms128m", "-Xmx128m", "-XX:+AlwaysPreTouch", "-XX:+UseSerialGC");
        Process process = Jvms.start(Jvms.java(options, JpegMemory.class.getName()));
        try (OutputStream in = process.getOutputStream()) {
            in.write(codec.compress(Files.readAllBytes(file)));
        }
        String kibibytes = process.inputReader(UTF_8).readLine();
        if (process.waitFor() != 0 || kibibytes == null) {
            throw new PlaitException("Cannot measure the memory that " + file + " takes.");
        }
        return Long.parseLong(kibibytes) / 1024.0;
    }

    public static void main(String[] args) throws IOException {
        byte[] compressed = System.in.readAllBytes();
        long before = kibibytes("VmRSS:");
        JpegCodec.create().decompress(new ByteArrayInputStream(compressed), OutputStream.nullOutputStream());
        System.out.println(kibibytes("VmHWM:") - before);
    }

    private static long kibibytes(String field) throws IOException {
        return Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith(field))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .sum();
    }
}
