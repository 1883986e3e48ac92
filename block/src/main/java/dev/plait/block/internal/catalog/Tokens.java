package dev.plait.block.internal.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.block.Access;
import java.net.InetAddress;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.HexFormat;

/** Secrets. The catalogue has only a token's hash, so listing it gives no token away. */
public final class Tokens {
    private static final SecureRandom RANDOM = new SecureRandom();

    private Tokens() {}

    public static String create() {
        byte[] secret = new byte[20];
        RANDOM.nextBytes(secret);
        return HexFormat.of().formatHex(secret);
    }

    /** A random positive number. */
    public static long id() {
        return RANDOM.nextLong(1, Long.MAX_VALUE);
    }

    public static String hash(String token) {
        try {
            return HexFormat.of()
                    .formatHex(MessageDigest.getInstance("SHA-256")
                            .digest(token.strip().getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    public static boolean admits(Access access, InetAddress peer) {
        return (access.network() == null || Subnet.parse(access.network()).contains(Subnet.of(peer)))
                && (access.expires() == null || Instant.now().isBefore(access.expires()));
    }

    /** Whether the first allows nothing that the second does not. */
    public static boolean isWithin(Access narrow, Access wide) {
        return (wide.writes() || !narrow.writes())
                && (wide.network() == null
                        || (narrow.network() != null
                                && Subnet.parse(wide.network()).contains(Subnet.parse(narrow.network()))))
                && (wide.expires() == null
                        || (narrow.expires() != null && !narrow.expires().isAfter(wide.expires())));
    }
}
