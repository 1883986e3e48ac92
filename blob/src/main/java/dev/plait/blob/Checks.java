package dev.plait.blob;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.plait.runtime.PlaitException;
import dev.plait.runtime.TooLargeException;
import java.util.LinkedHashMap;
import java.util.Map;

/** Refuses what a blob's name or metadata cannot be. */
final class Checks {
    private static final int MAX_NAME_BYTES = 1024;
    private static final int MAX_METADATA_BYTES = 16 << 10;

    private Checks() {}

    static String name(String name) {
        int bytes = bytesOf(requireNonNull(name, "name"), "name");
        if (bytes < 1 || bytes > MAX_NAME_BYTES) {
            throw new PlaitException("A blob's name takes 1 to " + MAX_NAME_BYTES + " bytes, and this one has " + bytes
                    + ". Choose another.");
        }
        return name;
    }

    /** Returns a copy. */
    static Map<String, String> metadata(Map<String, String> metadata) {
        Map<String, String> copy = new LinkedHashMap<>();
        long bytes = 0;
        for (Map.Entry<String, String> entry : metadata.entrySet()) {
            bytes += bytesOf(requireNonNull(entry.getKey(), "a key of the metadata"), "metadata");
            bytes += bytesOf(requireNonNull(entry.getValue(), "a value of the metadata"), "metadata");
            copy.put(entry.getKey(), entry.getValue());
        }
        if (bytes > MAX_METADATA_BYTES) {
            throw new TooLargeException("This metadata takes " + bytes + " bytes, and a blob's may take "
                    + MAX_METADATA_BYTES + ". Keep the rest in a map, and write both in one transaction.");
        }
        return copy;
    }

    private static int bytesOf(String text, String what) {
        if (!UTF_8.newEncoder().canEncode(text)) {
            throw new PlaitException(
                    "A blob's " + what + " cannot hold half of a surrogate pair. Give well-formed text.");
        }
        return text.getBytes(UTF_8).length;
    }
}
