package dev.plait.proxy;

import dev.plait.proxy.internal.keys.Chains;
import dev.plait.proxy.internal.keys.KeyFile;
import dev.plait.runtime.PlaitException;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A private key and its certificate chain, found to match and to be in date when it was made. Immutable. */
public final class Identity {
    private final PrivateKey key;
    private final List<X509Certificate> chain;

    Identity(PrivateKey key, List<X509Certificate> chain) {
        this.key = key;
        this.chain = chain;
    }

    /** The chain starts with the key's own certificate. */
    public static Identity of(PrivateKey key, List<X509Certificate> chain) {
        if (chain.isEmpty()) {
            throw new PlaitException("The chain is empty. It starts with the key's own certificate.");
        }
        Chains.check(key, chain.get(0));
        return new Identity(key, List.copyOf(chain));
    }

    /**
     * Reads PEM, DER, PKCS#7, PKCS#12 and JKS files, and returns an identity for each key in them. Keys and certificates
     * may be in any of the files, in any order.
     */
    public static List<Identity> read(List<Path> files, char @Nullable [] password) {
        return Chains.assemble(files.stream()
                .distinct()
                .map(file -> KeyFile.read(file, password))
                .toList());
    }

    public PrivateKey key() {
        return key;
    }

    public List<X509Certificate> chain() {
        return chain;
    }

    public boolean isRsa() {
        return key.getAlgorithm().equals("RSA");
    }

    @Override
    public String toString() {
        return key.getAlgorithm() + " " + Chains.subject(chain.get(0)) + " until "
                + chain.get(0).getNotAfter().toInstant();
    }
}
