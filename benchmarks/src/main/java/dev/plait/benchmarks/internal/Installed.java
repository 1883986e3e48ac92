package dev.plait.benchmarks.internal;

import dev.plait.runtime.PlaitException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Outside programs. On Debian and its kin, those that are not installed are unpacked into the cache, which needs no root
 * and starts no service.
 */
public record Installed(Path unpacked) {
    public Installed(String name) {
        this(cache(name));
    }

    /** A directory that outlasts the run. It may not exist yet. */
    public static Path cache(String name) {
        String home = Objects.requireNonNullElse(
                System.getenv("XDG_CACHE_HOME"), System.getProperty("user.home") + "/.cache");
        return Path.of(home, "plait", name).toAbsolutePath();
    }

    /** Takes the names of packages, with spaces between. */
    public void fetch(String packages) throws IOException, InterruptedException {
        Files.createDirectories(unpacked);
        String script = "set -e; names=$(apt-get -s install --no-install-recommends " + packages
                + " | awk '/^Inst/ {print $2}');"
                + " apt-get -qq download $names; for deb in *.deb; do dpkg -x \"$deb\" .; rm \"$deb\"; done";
        Process process = new ProcessBuilder("sh", "-c", script)
                .directory(unpacked.toFile())
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        if (process.waitFor() != 0) {
            throw new PlaitException(
                    "The peers could not be fetched. Run apt-get update, or install them (Debian: " + packages + ").");
        }
    }

    public String locate(String name) {
        return find(name).orElseThrow(() -> new PlaitException("This benchmark needs " + name + ". Install it."));
    }

    public Optional<String> find(String name) {
        String directories = System.getenv("PATH") + ":/usr/sbin:" + unpacked + "/usr/sbin:" + unpacked + "/usr/bin";
        return Pattern.compile(File.pathSeparator)
                .splitAsStream(directories)
                .map(directory -> Path.of(directory).resolve(name))
                .filter(Files::isExecutable)
                .findFirst()
                .map(Path::toString);
    }
}
