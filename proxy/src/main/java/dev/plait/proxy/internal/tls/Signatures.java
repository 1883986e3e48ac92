package dev.plait.proxy.internal.tls;

import dev.plait.codec.RsaPadding;
import org.jspecify.annotations.Nullable;

/** The signature schemes of RFC 8446 that the proxy makes, the preferred first. RFC 9155 forbids those with SHA-1. */
final class Signatures {
    static final int[] ECDSA = {0x0403, 0x0503, 0x0603};
    static final int[] RSA = {0x0804, 0x0805, 0x0806, 0x0401, 0x0501, 0x0601};

    private Signatures() {}

    static @Nullable RsaPadding paddingOf(int scheme) {
        return switch (scheme) {
            case 0x0804 -> RsaPadding.PSS_SHA256;
            case 0x0805 -> RsaPadding.PSS_SHA384;
            case 0x0806 -> RsaPadding.PSS_SHA512;
            case 0x0401 -> RsaPadding.PKCS1_SHA256;
            case 0x0501 -> RsaPadding.PKCS1_SHA384;
            case 0x0601 -> RsaPadding.PKCS1_SHA512;
            default -> null;
        };
    }
}
