package dev.plait.blob.internal;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One copy of a chunk. It has a stream of its own that is written once, by one upload, so a late write or trim can never
 * touch another copy.
 *
 * @param hash the SHA-256 of the compressed bytes
 * @param writer the body whose upload wrote them
 */
public record ChunkId(String hash, String writer) {
    static final String PREFIX = Index.NAME + ":";

    private static final Pattern STREAM = Pattern.compile(Pattern.quote(PREFIX) + "([\\w-]{43}):([\\w-]{22})");
    private static final Base64.Encoder TEXT = Base64.getUrlEncoder().withoutPadding();
    private static final SecureRandom RANDOM = new SecureRandom();

    static String newBody() {
        byte[] id = new byte[16];
        RANDOM.nextBytes(id);
        return TEXT.encodeToString(id);
    }

    static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256.", e);
        }
    }

    static String hashOf(byte[] compressed) {
        return TEXT.encodeToString(sha256().digest(compressed));
    }

    /** Empty for a stream that is not a chunk's. */
    static Optional<ChunkId> ofStream(String stream) {
        Matcher parts = STREAM.matcher(stream);
        return parts.matches() ? Optional.of(new ChunkId(parts.group(1), parts.group(2))) : Optional.empty();
    }

    String stream() {
        return PREFIX + hash + ":" + writer;
    }
}
