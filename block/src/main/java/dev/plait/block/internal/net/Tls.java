package dev.plait.block.internal.net;

import dev.plait.protocol.internal.tls.CredentialException;
import dev.plait.protocol.internal.tls.Pem;
import dev.plait.runtime.PlaitException;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A gateway's identity.
 *
 * @param nbd asks clients for certificates, if there is an authority for them
 * @param own for the native port, where tokens do that job
 * @param certificate in Base64
 */
public record Tls(SslContext nbd, SslContext own, String certificate) {
    public static Tls load(Path certificate, Path key, @Nullable Path clientAuthority) {
        try {
            List<X509Certificate> chain = Pem.read(certificate).certificates();
            String shown = Base64.getEncoder().encodeToString(chain.get(0).getEncoded());
            SslContextBuilder builder =
                    SslContextBuilder.forServer(Pem.read(key).keyOf(chain.get(0)), chain);
            SslContext own = builder.build();
            if (clientAuthority == null) {
                return new Tls(own, own, shown);
            }
            return new Tls(
                    builder.trustManager(Pem.read(clientAuthority).certificates())
                            .clientAuth(ClientAuth.REQUIRE)
                            .build(),
                    own,
                    shown);
        } catch (CredentialException e) {
            throw new PlaitException(String.valueOf(e.getMessage()), e);
        } catch (IOException | CertificateException | IllegalArgumentException e) {
            throw new PlaitException(
                    "TLS cannot be set up from " + certificate + " and " + key + " (" + e
                            + "). Give PEM files, and a PKCS #8 key without a password.",
                    e);
        }
    }

    /** Trusts the certificate that the catalogue has for a gateway, under whatever name. Null if it has none. */
    public static @Nullable SslContext pinning(String certificate) {
        try {
            return certificate.isEmpty()
                    ? null
                    : SslContextBuilder.forClient()
                            .trustManager(parse(
                                    new ByteArrayInputStream(Base64.getDecoder().decode(certificate))))
                            .endpointIdentificationAlgorithm(null)
                            .build();
        } catch (IOException | CertificateException e) {
            throw new PlaitException("The gateway's certificate in the catalogue cannot be used: " + e, e);
        }
    }

    public static SslContext trusting(Path authority) {
        try {
            return SslContextBuilder.forClient()
                    .trustManager(Pem.read(authority).certificates())
                    .endpointIdentificationAlgorithm("HTTPS")
                    .build();
        } catch (CredentialException e) {
            throw new PlaitException(String.valueOf(e.getMessage()), e);
        } catch (IOException | IllegalArgumentException e) {
            throw new PlaitException(authority + " has no certificate to trust (" + e + "). Give a PEM file.", e);
        }
    }

    private static X509Certificate parse(InputStream in) throws CertificateException {
        Certificate certificate = CertificateFactory.getInstance("X.509").generateCertificate(in);
        return (X509Certificate) certificate;
    }
}
