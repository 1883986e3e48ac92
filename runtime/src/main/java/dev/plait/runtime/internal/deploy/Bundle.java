package dev.plait.runtime.internal.deploy;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.TooLargeException;
import dev.plait.runtime.internal.object.Payload;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/**
 * The files of one deployment, compressed one by one. They are in the order of their names and have no times, so the same
 * files give the same bytes however they were packed. Once filled, it is thread-safe.
 *
 * <pre>
 * bundle = version:u8 count (name deflated)*
 * </pre>
 */
public final class Bundle {
    static final int MAX_BYTES = 64 << 20;
    static final int MAX_FILE_BYTES = 32 << 20;

    private static final int VERSION = 1;
    private static final int MAX_FILES = 100_000;
    private static final int MAX_NAME_BYTES = 65_535;
    private static final long MAX_INFLATED_BYTES = 1L << 30;

    /** A deployment and its server must mean the same classes by these. */
    private static final List<String> PROVIDED =
            List.of("dev/plait/runtime/", "dev/plait/objects/", "dev/plait/protocol/", "org/slf4j/");

    private final SortedMap<String, byte[]> files = new TreeMap<>();
    private long bytes;
    private long inflatedBytes;

    /** Whether the file comes from the server's own class path. */
    static boolean isProvided(String path) {
        return PROVIDED.stream().anyMatch(path::startsWith);
    }

    static String pathOf(String className) {
        return className.replace('.', '/') + ".class";
    }

    void add(String path, byte[] content) {
        if (content.length > MAX_FILE_BYTES) {
            throw tooLarge("32 MiB in one file, and " + path + " is larger");
        }
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new DeflaterOutputStream(packed)) {
            out.write(content);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        files.put(path, packed.toByteArray());
        bytes += packed.size() + ByteWriter.utf8Length(path);
        inflatedBytes += content.length;
        if (bytes > MAX_BYTES || inflatedBytes > MAX_INFLATED_BYTES || files.size() > MAX_FILES) {
            throw tooLarge("100,000 files that take 1 GiB, and 64 MiB compressed");
        }
    }

    private static TooLargeException tooLarge(String limit) {
        return new TooLargeException("A deployment holds at most " + limit
                + ". Deploy only the shared classes and the libraries that their methods use.");
    }

    boolean has(String path) {
        return files.containsKey(path);
    }

    Set<String> paths() {
        return files.keySet();
    }

    byte @Nullable [] read(String path) {
        byte[] packed = files.get(path);
        if (packed == null) {
            return null;
        }
        try (InputStream in = new InflaterInputStream(new ByteArrayInputStream(packed))) {
            return in.readNBytes(MAX_FILE_BYTES);
        } catch (IOException e) {
            throw new PlaitException("The deployed file " + path + " is damaged. Deploy it again.", e);
        }
    }

    byte[] encode() {
        return new ByteWriter((int) bytes + 8 * files.size() + 8)
                .u8(VERSION)
                .list(
                        List.copyOf(files.entrySet()),
                        (out, file) -> out.string(file.getKey()).bytes(file.getValue()))
                .toArray();
    }

    static Bundle decode(byte[] encoded) {
        ByteReader in = new ByteReader(encoded);
        Payload.requireVersion(in, VERSION);
        Bundle bundle = new Bundle();
        in.list(MAX_FILES, from -> Map.entry(from.string(MAX_NAME_BYTES), from.bytes()))
                .forEach(file -> bundle.files.put(file.getKey(), file.getValue()));
        in.expectEnd();
        return bundle;
    }

    static String digestOf(byte[] encoded) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(encoded));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256", e);
        }
    }
}
