package dev.plait.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.proxy.internal.keys.KeyFile;
import dev.plait.runtime.PlaitException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.Optional;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * What a {@link Fleet}'s private keys and ticket keys are encrypted with. The store never sees it. It is not stretched
 * as a password would be, so make it at random. Immutable.
 */
public final class FleetSecret {
    private static final String REMEDY = "Make one with: openssl rand -base64 32";
    private static final int MIN_CHARS = 32;
    private static final byte VERSION = 1;
    private static final int NONCE_BYTES = 12;
    private static final int HEADER_BYTES = 1 + NONCE_BYTES;
    private static final int TAG_BYTES = 16;
    private static final SecureRandom NONCES = new SecureRandom();

    private final SecretKey key;

    private FleetSecret(SecretKey key) {
        this.key = key;
    }

    /** Takes at least 32 characters of ASCII. Spaces and line ends do not count. */
    public static FleetSecret of(String text) {
        String secret = text.replaceAll("[\\s\\h]", "");
        if (!secret.matches("[!-~]*")) {
            throw new PlaitException("The fleet's secret is not ASCII text. " + REMEDY);
        } else if (secret.contains("-----BEGIN")) {
            throw new PlaitException("That is a certificate or key, and not the fleet's secret. " + REMEDY);
        } else if (secret.length() < MIN_CHARS) {
            throw new PlaitException("The fleet's secret has fewer than " + MIN_CHARS + " characters. " + REMEDY);
        }
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(secret.getBytes(UTF_8), "HmacSHA256"));
            return new FleetSecret(new SecretKeySpec(mac.doFinal("plait proxy fleet".getBytes(UTF_8)), "AES"));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The same, from all the text of a file. */
    public static FleetSecret read(Path file) {
        String text = KeyFile.text(file);
        try {
            return of(text);
        } catch (PlaitException e) {
            throw new PlaitException(file + ": " + e.getMessage(), e);
        }
    }

    static PlaitException wrong() {
        return new PlaitException("That is not this fleet's secret. Give the one that it was first used with.");
    }

    /** Base64 of {@code version(1) | nonce(12) | AES-256-GCM}. It opens only with the same context. */
    String seal(byte[] plain, String context) {
        byte[] sealed = new byte[HEADER_BYTES + plain.length + TAG_BYTES];
        NONCES.nextBytes(sealed);
        sealed[0] = VERSION;
        try {
            cipher(Cipher.ENCRYPT_MODE, sealed, context).doFinal(plain, 0, plain.length, sealed, HEADER_BYTES);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
        return Base64.getEncoder().encodeToString(sealed);
    }

    /** Empty if it was sealed with another secret or context, or has been altered. */
    Optional<byte[]> open(String text, String context) {
        try {
            byte[] sealed = Base64.getDecoder().decode(text);
            return sealed.length < HEADER_BYTES + TAG_BYTES || sealed[0] != VERSION
                    ? Optional.empty()
                    : Optional.of(cipher(Cipher.DECRYPT_MODE, sealed, context)
                            .doFinal(sealed, HEADER_BYTES, sealed.length - HEADER_BYTES));
        } catch (AEADBadTagException | IllegalArgumentException e) {
            return Optional.empty();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private Cipher cipher(int mode, byte[] sealed, String context) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(mode, key, new GCMParameterSpec(8 * TAG_BYTES, sealed, 1, NONCE_BYTES));
        cipher.updateAAD(context.getBytes(UTF_8));
        return cipher;
    }
}
