package dev.plait.codec.internal;

import com.github.luben.zstd.util.Native;
import dev.plait.codec.MissingLibraryException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;

/** Loads all of Plait's native code from the jar, once. */
public final class NativeLibrary {
    private static final String PLATFORM =
            System.getProperty("os.name").toLowerCase(Locale.ROOT) + "-" + System.getProperty("os.arch");
    private static final Optional<String> PROBLEM = load();

    private NativeLibrary() {}

    /** The cause and the remedy, if the library is not loaded. */
    public static Optional<String> problem() {
        return PROBLEM;
    }

    public static void require() throws MissingLibraryException {
        if (PROBLEM.isPresent()) {
            throw new MissingLibraryException(PROBLEM.get());
        }
    }

    /** zstd brings a native library of its own, and nothing works without that. */
    static void requireZstd() throws MissingLibraryException {
        try {
            Native.load();
        } catch (LinkageError e) {
            throw new MissingLibraryException("zstd's native library could not be loaded ("
                    + String.valueOf(e.getMessage()).replace('\n', ' ')
                    + "). Set java.io.tmpdir to a writable directory that is not mounted noexec.");
        }
    }

    private static Optional<String> load() {
        try (InputStream library = NativeLibrary.class.getResourceAsStream(PLATFORM + "/libplait.so")) {
            if (library == null) {
                return Optional.of("This build of Plait has no native library for " + PLATFORM
                        + ". On Linux, install CMake, make and a C++20 compiler (Debian: apt-get install cmake make"
                        + " g++), then run mvn -Dquick -DskipTests package in Plait's checkout.");
            }
            // Writing into the new file keeps it private to this user.
            Path copy = Files.createTempFile("libplait", ".so");
            try {
                try (OutputStream out = Files.newOutputStream(copy)) {
                    library.transferTo(out);
                }
                System.load(copy.toAbsolutePath().toString());
            } finally {
                Files.delete(copy);
            }
            return Optional.empty();
        } catch (IOException | UnsatisfiedLinkError e) {
            return Optional.of("Plait's native library could not be loaded (" + e
                    + "). Set java.io.tmpdir to a writable directory that is not mounted noexec, or build Plait on"
                    + " this system.");
        }
    }
}
