package dev.plait.protocol.internal.tls;

import java.security.cert.CertificateException;

/** A certificate, key or token is missing or not accepted. The message is for the user, and never holds a secret. */
public final class CredentialException extends CertificateException {
    public CredentialException(String message) {
        super(message.replaceAll("\\p{Cc}", "?"));
    }
}
