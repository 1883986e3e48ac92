package dev.plait.codec;

import dev.plait.codec.internal.rsa.KernelKey;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.HexFormat;

/** The signature encodings of RFC 8017. PSS has MGF1 with the same hash and a salt as long as the hash, as in TLS. */
public enum RsaPadding {
    PKCS1_SHA256("SHA-256", "3031300d060960864801650304020105000420"),
    PKCS1_SHA384("SHA-384", "3041300d060960864801650304020205000430"),
    PKCS1_SHA512("SHA-512", "3051300d060960864801650304020305000440"),
    PSS_SHA256("SHA-256", ""),
    PSS_SHA384("SHA-384", ""),
    PSS_SHA512("SHA-512", "");

    private static final SecureRandom SALTS = new SecureRandom();

    private final String hash;
    /** What precedes the hash in PKCS #1 v1.5; empty for PSS. */
    private final String digestInfo;

    RsaPadding(String hash, String digestInfo) {
        this.hash = hash;
        this.digestInfo = digestInfo;
    }

    /** Hashes and pads a message into a block for {@link BatchedRsa#apply}. The key has at least 2,040 bits. */
    public byte[] encode(byte[] message, int modulusBits) {
        if (modulusBits < KernelKey.MIN_BITS) {
            throw new IllegalArgumentException(
                    "An RSA key of " + modulusBits + " bits is too short. Use 2048 or more.");
        }
        try {
            MessageDigest digest = MessageDigest.getInstance(hash);
            byte[] hashed = digest.digest(message);
            byte[] encoded =
                    digestInfo.isEmpty() ? pss(digest, hashed, modulusBits - 1) : pkcs1(hashed, (modulusBits + 7) / 8);
            byte[] block = new byte[(modulusBits + 7) / 8];
            System.arraycopy(encoded, 0, block, block.length - encoded.length, encoded.length);
            return block;
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private byte[] pkcs1(byte[] hashed, int length) {
        byte[] prefix = HexFormat.of().parseHex(digestInfo);
        byte[] filler = new byte[length - 3 - prefix.length - hashed.length];
        Arrays.fill(filler, (byte) 0xff);
        return ByteBuffer.allocate(length)
                .putShort((short) 1)
                .put(filler)
                .put((byte) 0)
                .put(prefix)
                .put(hashed)
                .array();
    }

    private static byte[] pss(MessageDigest digest, byte[] hashed, int bits) {
        byte[] salt = new byte[hashed.length];
        SALTS.nextBytes(salt);
        digest.update(new byte[8]);
        digest.update(hashed);
        byte[] seed = digest.digest(salt);

        byte[] encoded = new byte[(bits + 7) / 8];
        int masked = encoded.length - seed.length - 1;
        ByteBuffer.wrap(encoded)
                .position(masked - salt.length - 1)
                .put((byte) 1)
                .put(salt)
                .put(seed)
                .put((byte) 0xbc);
        for (int at = 0; at < masked; at += seed.length) {
            digest.update(seed);
            byte[] mask = digest.digest(
                    ByteBuffer.allocate(4).putInt(at / seed.length).array());
            for (int i = 0; i < mask.length && at + i < masked; i++) {
                encoded[at + i] ^= mask[i];
            }
        }
        encoded[0] &= (byte) (0xff >> (8 * encoded.length - bits));
        return encoded;
    }
}
