package dev.plait.blob;

import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/**
 * What is known of a blob without reading it.
 *
 * @param size its length in bytes
 * @param compressedSize the bytes of its chunks, counting one that it shares or repeats each time
 * @param sha256 of its content, in hexadecimal
 * @param time when it was published, by the publisher's clock
 */
public record BlobInfo(
        String name, long size, long compressedSize, String sha256, Instant time, Map<String, String> metadata) {
    public BlobInfo {
        metadata = Collections.unmodifiableMap(new TreeMap<>(metadata));
    }
}
