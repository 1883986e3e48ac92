package dev.plait.benchmarks.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.runtime.PlaitException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** The {@code lepton_jpeg} crate, behind the small Rust program among this module's resources. */
final class LeptonPeer implements JpegSystem, AutoCloseable {
    private final Process process;

    LeptonPeer() throws IOException, InterruptedException {
        process = new ProcessBuilder(build().toString())
                .redirectError(Redirect.INHERIT)
                .start();
    }

    @Override
    public Trial run(Path file, int threads) throws IOException {
        process.outputWriter(UTF_8).append(threads + " " + file + "\n").flush();
        String answer = process.inputReader(UTF_8).readLine();
        if (answer == null) {
            throw new PlaitException("Lepton stopped at " + file + ". Leave that file out, or use --no-lepton.");
        }
        if (answer.equals("refused")) {
            return new Trial(false, Files.size(file), 0, 0);
        }
        long[] numbers =
                Arrays.stream(answer.split(" ")).mapToLong(Long::parseLong).toArray();
        return new Trial(true, numbers[0], numbers[1], numbers[2]);
    }

    private static Path build() throws IOException, InterruptedException {
        String cache = Objects.requireNonNullElse(
                System.getenv("XDG_CACHE_HOME"), System.getProperty("user.home") + "/.cache");
        Path directory =
                Files.createDirectories(Path.of(cache, "plait", "lepton").toAbsolutePath());
        for (String name : List.of("Cargo.toml", "main.rs")) {
            try (InputStream source = LeptonPeer.class.getResourceAsStream("/lepton/" + name)) {
                byte[] bytes = Objects.requireNonNull(source).readAllBytes();
                Path copy = directory.resolve(name);
                if (!Files.exists(copy) || !Arrays.equals(Files.readAllBytes(copy), bytes)) {
                    Files.write(copy, bytes);
                }
            }
        }
        ProcessBuilder cargo = new ProcessBuilder("cargo", "build", "--quiet", "--release", "--target-dir", "target")
                .directory(directory.toFile())
                .redirectOutput(Redirect.DISCARD)
                .redirectError(Redirect.INHERIT);
        cargo.environment().put("RUSTFLAGS", "-C target-cpu=native");
        String failure = "Cannot build Lepton. Install Rust with cargo, or use --no-lepton.";
        try {
            if (cargo.start().waitFor() != 0) {
                throw new PlaitException(failure);
            }
        } catch (IOException e) {
            throw new PlaitException(failure + " (" + e.getMessage() + ")");
        }
        return directory.resolve("target/release/lepton-peer");
    }

    @Override
    public void close() {
        process.destroy();
    }
}
