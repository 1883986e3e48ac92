package dev.plait.proxy.internal.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.runtime.PlaitException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds PEM blocks in text that has been through editors, mail, YAML or JSON. Bouncy Castle's reader wants each marker
 * at the start of a line, which a byte order mark, an indent or two files joined without a newline already defeat.
 */
public final class Pem {
    private static final Pattern MARKER = Pattern.compile("-{4,5} ?(BEGIN|END) ([A-Z0-9 #]{1,60}?) ?-{4,5}");
    private static final Pattern CIPHER =
            Pattern.compile("Proc-Type:\\s*4,\\s*ENCRYPTED\\s+DEK-Info:\\s*([\\w-]+),\\s*(\\p{XDigit}+)");
    private static final Pattern BARE = Pattern.compile("M[A-Za-z0-9+/]{60,}+=*");

    /** The cipher and its IV are those of OpenSSL's traditional encryption. Bare base64 has an empty label. */
    record Block(String label, String base64, @Nullable String cipher, byte[] iv) {
        byte[] der() {
            return Base64.getDecoder().decode(base64);
        }
    }

    private Pem() {}

    public static byte[] write(String label, byte[] der) {
        String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
        return ("-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n").getBytes(UTF_8);
    }

    public static String ofCertificates(List<X509Certificate> certificates) {
        StringBuilder text = new StringBuilder();
        try {
            for (X509Certificate certificate : certificates) {
                text.append(new String(write("CERTIFICATE", certificate.getEncoded()), UTF_8));
            }
        } catch (CertificateException e) {
            throw new IllegalArgumentException(e);
        }
        return text.toString();
    }

    /** Reads what {@link #ofCertificates} wrote. Only empty text gives none. */
    public static List<X509Certificate> certificates(String text) {
        if (text.isEmpty()) {
            return List.of();
        }
        try {
            List<X509Certificate> found =
                    CertificateFactory.getInstance("X.509")
                            .generateCertificates(new ByteArrayInputStream(text.getBytes(UTF_8)))
                            .stream()
                            .map(X509Certificate.class::cast)
                            .toList();
            if (found.isEmpty()) {
                throw new CertificateException("there is none");
            }
            return found;
        } catch (CertificateException e) {
            throw new PlaitException("A stored certificate is damaged (" + e.getMessage() + "). Put it again.", e);
        }
    }

    /** Windows PowerShell writes UTF-16, with a byte order mark. */
    static String text(byte[] bytes) {
        boolean wide = bytes.length > 1 && (bytes[0] & 0xfe) == 0xfe && (bytes[0] ^ bytes[1]) == 1;
        return new String(bytes, wide ? StandardCharsets.UTF_16 : UTF_8).replace("\uFEFF", "");
    }

    static List<Block> blocks(byte[] bytes) throws IOException {
        String text = text(bytes).replace("\\r", "").replace("\\n", "\n").replace("\\/", "/");
        List<Block> blocks = new ArrayList<>();
        Matcher marker = MARKER.matcher(text);
        while (marker.find()) {
            String label = marker.group(2);
            int start = marker.end();
            if (!marker.group(1).equals("BEGIN")
                    || !marker.find()
                    || !marker.group(1).equals("END")) {
                throw new IOException("a " + label + " lacks its BEGIN or END line");
            }
            String body = text.substring(start, marker.start());
            Matcher cipher = CIPHER.matcher(body);
            blocks.add(
                    cipher.find()
                            ? new Block(
                                    label,
                                    squeeze(body.substring(cipher.end())),
                                    cipher.group(1),
                                    HexFormat.of().parseHex(cipher.group(2)))
                            : new Block(label, squeeze(body), null, new byte[0]));
        }
        if (blocks.isEmpty() && BARE.matcher(squeeze(text)).matches()) {
            blocks.add(new Block("", squeeze(text), null, new byte[0]));
        }
        return blocks;
    }

    private static String squeeze(String base64) {
        return base64.replaceAll("[\\s\\h]", "");
    }
}
