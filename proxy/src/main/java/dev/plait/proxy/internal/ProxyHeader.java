package dev.plait.proxy.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.proxy.internal.tls.TlsSession;
import io.netty.buffer.ByteBuf;
import io.netty.internal.tcnative.SSL;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import javax.naming.ldap.Rdn;
import org.jspecify.annotations.Nullable;

/**
 * Version 2 of HAProxy's PROXY protocol.
 *
 * <pre>
 * signature(12) | version and command | family | length(2) | addresses and ports | type, length(2), value ...
 * </pre>
 */
final class ProxyHeader {
    private static final byte[] SIGNATURE = "\r\n\r\n\0\r\nQUIT\n".getBytes(UTF_8);
    private static final int LOCAL = 0x20;
    private static final int PROXY = 0x21;
    private static final int TCP_4 = 0x11;
    private static final int TCP_6 = 0x21;
    private static final int ALPN = 0x01;
    private static final int AUTHORITY = 0x02;
    private static final int SSL = 0x20;
    private static final int SSL_VERSION = 0x21;
    private static final int SSL_COMMON_NAME = 0x22;
    private static final int SSL_CIPHER = 0x23;
    private static final int CLIENT_SSL = 1;
    private static final int CLIENT_CERT_CONNECTION = 2;
    private static final int CLIENT_CERT_SESSION = 4;
    /** Some backends read the header into a small buffer. A longer value is left out, since a cut one would mislead. */
    private static final int MAX_VALUE_BYTES = 255;

    private ProxyHeader() {}

    /** For a connection of the proxy's own. */
    static byte[] local() {
        return ByteBuffer.allocate(16).put(SIGNATURE).put((byte) LOCAL).array();
    }

    static ByteBuf write(
            ByteBuf out,
            InetSocketAddress client,
            InetSocketAddress proxy,
            @Nullable String serverName,
            TlsSession.Details tls) {
        boolean v4 = client.getAddress() instanceof Inet4Address && proxy.getAddress() instanceof Inet4Address;
        out.writeBytes(SIGNATURE).writeByte(PROXY).writeByte(v4 ? TCP_4 : TCP_6).writeShort(0);
        int body = out.writerIndex();
        for (InetSocketAddress end : List.of(client, proxy)) {
            if (!v4 && end.getAddress() instanceof Inet4Address) {
                out.writeZero(10).writeShort(0xffff);
            }
            out.writeBytes(end.getAddress().getAddress());
        }
        out.writeShort(client.getPort()).writeShort(proxy.getPort());
        field(out, ALPN, tls.protocol());
        field(out, AUTHORITY, serverName);

        X509Certificate certificate = tls.client();
        int ssl = out.writeByte(SSL).writeShort(0).writerIndex();
        out.writeByte(CLIENT_SSL
                | (certificate == null ? 0 : CLIENT_CERT_SESSION | (tls.resumed() ? 0 : CLIENT_CERT_CONNECTION)));
        out.writeInt(certificate != null ? 0 : 1); // Zero says that a certificate was presented and verified.
        field(out, SSL_VERSION, tls.version());
        field(out, SSL_COMMON_NAME, certificate == null ? null : commonName(certificate));
        field(out, SSL_CIPHER, tls.cipher());
        return out.setShort(ssl - 2, out.writerIndex() - ssl).setShort(body - 2, out.writerIndex() - body);
    }

    private static void field(ByteBuf out, int type, @Nullable String value) {
        byte[] bytes = value == null ? new byte[0] : value.getBytes(UTF_8);
        if (bytes.length > 0 && bytes.length <= MAX_VALUE_BYTES) {
            out.writeByte(type).writeShort(bytes.length).writeBytes(bytes);
        }
    }

    private static @Nullable String commonName(X509Certificate certificate) {
        try {
            for (Rdn part : new LdapName(certificate.getSubjectX500Principal().getName()).getRdns()) {
                if (part.getType().equals("CN") && part.getValue() instanceof String name) {
                    return name;
                }
            }
            return null;
        } catch (InvalidNameException e) {
            return null;
        }
    }
}
