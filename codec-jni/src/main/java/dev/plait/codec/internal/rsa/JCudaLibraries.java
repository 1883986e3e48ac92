package dev.plait.codec.internal.rsa;

import dev.plait.codec.RsaException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.IntSupplier;

/**
 * JCuda unpacks each native library under a fixed name in the temporary directory, and loads whatever file already has
 * that name. A process that holds private keys cannot let other users plant one, so JCuda is shown a private directory.
 */
final class JCudaLibraries {
    private static final String PROPERTY = "java.io.tmpdir";

    private JCudaLibraries() {}

    /** Makes the first call into one of JCuda's libraries, which loads it. */
    static synchronized int firstCall(IntSupplier call) {
        String shared = System.getProperty(PROPERTY);
        File directory;
        try {
            directory = Files.createTempDirectory("plait-jcuda").toFile();
        } catch (IOException e) {
            throw new RsaException(
                    "JCuda cannot be unpacked (" + e + "). Set " + PROPERTY + " to a writable directory.", e);
        }
        System.setProperty(PROPERTY, directory.toString());
        try {
            return call.getAsInt();
        } finally {
            System.setProperty(PROPERTY, shared);
            Arrays.stream(Objects.requireNonNullElse(directory.listFiles(), new File[0]))
                    .forEach(File::delete);
            directory.delete();
        }
    }
}
