package dev.plait.proxy.internal.tls;

import io.netty.internal.tcnative.CertificateVerifier;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/** Checks a client's chain with the JDK's PKIX rules: signatures, dates, constraints and key usage, but not revocation. */
final class ClientTrust extends CertificateVerifier {
    private final X509TrustManager trust;

    ClientTrust(List<X509Certificate> issuers) throws GeneralSecurityException, IOException {
        KeyStore anchors = KeyStore.getInstance("PKCS12");
        anchors.load(null, null);
        for (X509Certificate issuer : issuers) {
            anchors.setCertificateEntry("issuer" + anchors.size(), issuer);
        }
        TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
        factory.init(anchors);
        trust = (X509TrustManager) factory.getTrustManagers()[0];
    }

    @Override
    public int verify(long ssl, byte[][] encoded, String authentication) {
        try {
            X509Certificate[] chain = new X509Certificate[encoded.length];
            for (int i = 0; i < chain.length; i++) {
                chain[i] = decode(encoded[i]);
            }
            // The trust manager skips this for a certificate that is an anchor itself.
            chain[0].checkValidity();
            trust.checkClientTrusted(chain, chain[0].getPublicKey().getAlgorithm());
            return X509_V_OK;
        } catch (CertificateExpiredException e) {
            return X509_V_ERR_CERT_HAS_EXPIRED;
        } catch (CertificateException | RuntimeException e) {
            return X509_V_ERR_CERT_UNTRUSTED;
        }
    }

    static X509Certificate decode(byte[] der) throws CertificateException {
        return (X509Certificate)
                CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(der));
    }
}
