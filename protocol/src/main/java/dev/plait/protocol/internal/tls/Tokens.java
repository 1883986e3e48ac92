package dev.plait.protocol.internal.tls;

import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A token is a certificate that says so, and whose key was thrown away: having its text is the proof. So it names rights,
 * expires and is revoked as any certificate does. An ordinary certificate is public, and never passes as a token.
 *
 * <pre>
 * token = "plait1." base64url(DER)
 * </pre>
 */
public final class Tokens {
    private static final String PREFIX = "plait1.";
    private static final Pattern FORM = Pattern.compile(Pattern.quote(PREFIX) + "[\\w-]{100,8000}");

    private Tokens() {}

    public static String encode(byte[] certificate) {
        return PREFIX + Base64.getUrlEncoder().withoutPadding().encodeToString(certificate);
    }

    /** Whether the text must not be shown. */
    public static boolean occursIn(String text) {
        return FORM.matcher(text).find();
    }

    /** The token in a file or variable, whatever an editor or a terminal has put in and around it. */
    static String find(String text, String where) throws CredentialException {
        Matcher token = FORM.matcher(text.replaceAll("\\s", ""));
        if (!token.find()) {
            throw new CredentialException(where + " holds no token. One begins with '" + PREFIX + "'.");
        }
        return token.group();
    }

    static X509Certificate decode(String token) throws CredentialException {
        try {
            if (FORM.matcher(token).matches()) {
                return Pem.certificate(Base64.getUrlDecoder().decode(token.substring(PREFIX.length())));
            }
        } catch (CertificateException | IllegalArgumentException e) {
            // The parser's message might quote it.
        }
        throw new CredentialException("The token is damaged or cut short. Copy all of it again.");
    }
}
