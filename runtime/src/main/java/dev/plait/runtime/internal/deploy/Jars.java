package dev.plait.runtime.internal.deploy;

import dev.plait.runtime.PlaitException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/** Makes a bundle of jars. As on a class path, the first that has a file wins. */
final class Jars {
    private Jars() {}

    static Bundle read(List<Path> jars) {
        if (jars.isEmpty()) {
            throw new PlaitException("There is nothing to deploy. Name at least one jar.");
        }
        Bundle bundle = new Bundle();
        for (Path jar : jars) {
            if (!Files.isRegularFile(jar)) {
                throw new PlaitException(
                        Files.isDirectory(jar)
                                ? jar + " is a directory. Pack its classes into a jar, as in: jar cf app.jar -C " + jar
                                        + " ."
                                : "There is no file " + jar + ". Check the path.");
            }
            try (ZipFile zip = new ZipFile(jar.toFile())) {
                for (ZipEntry entry : Collections.list(zip.entries())) {
                    add(bundle, jar, zip, entry);
                }
            } catch (ZipException | EOFException | IllegalArgumentException e) {
                throw new PlaitException(
                        jar + " is not a jar, or is cut short or damaged (" + e.getMessage()
                                + "). Build or copy it again.",
                        e);
            } catch (IOException e) {
                throw new PlaitException("Cannot read " + jar + ": " + e + ". Check its permissions.", e);
            }
        }
        return bundle;
    }

    private static void add(Bundle bundle, Path jar, ZipFile zip, ZipEntry entry) throws IOException {
        String path = entry.getName();
        if (path.startsWith("BOOT-INF/") || path.startsWith("WEB-INF/")) {
            throw new PlaitException(jar + " keeps its classes under " + path.substring(0, path.indexOf('/'))
                    + ", where only its own launcher finds them. Deploy the plain jar (.jar.original or -plain.jar),"
                    + " with the jars that the shared classes need.");
        }
        if (entry.isDirectory() || !isNeeded(path) || bundle.has(path)) {
            return;
        }
        byte[] content;
        try (InputStream in = zip.getInputStream(entry)) {
            content = in.readNBytes(Bundle.MAX_FILE_BYTES + 1);
        }
        bundle.add(path, content);
        // ZipFile does not compare it.
        CRC32 checksum = new CRC32();
        checksum.update(content);
        if (checksum.getValue() != entry.getCrc()) {
            throw new ZipException("wrong checksum for " + path);
        }
    }

    /** A multi-release jar counts by its base version, so that nodes on different JDKs run the same code. */
    private static boolean isNeeded(String path) {
        return !Bundle.isProvided(path)
                && !path.equals("module-info.class")
                && !path.equals("META-INF/MANIFEST.MF")
                && !path.startsWith("META-INF/maven/")
                && !path.startsWith("META-INF/versions/");
    }
}
