package dev.plait.protocol.internal.tls;

import dev.plait.protocol.internal.seam.Principal;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the other end of a connection has shown, kept so that it can be judged again while the connection lasts. */
public final class Pass {
    private final Supplier<Trust> trust;
    private final List<X509Certificate> chain;
    private final Trust.Use use;
    private final Principal principal;
    private Trust judge;

    Pass(Supplier<Trust> trust, Trust judge, List<X509Certificate> chain, Trust.Use use, Principal principal) {
        this.trust = trust;
        this.judge = judge;
        this.chain = chain;
        this.use = use;
        this.principal = principal;
    }

    public Principal principal() {
        return principal;
    }

    /**
     * Why it no longer holds, or null. It takes microseconds unless the authorities have changed. A node's outlasts its expiry
     * until then, or else the end of each certificate that it has long replaced would cost an epoch.
     */
    public @Nullable String lapse() {
        Trust now = trust.get();
        try {
            if (!principal.node()) {
                Trust.requireInForce(chain, use);
            }
            if (now != judge) {
                if (!now.hasAuthoritiesOf(judge)) {
                    var unused = now.verify(chain, use);
                }
                now.requireUnrevoked(chain, use);
                judge = now;
            }
            return null;
        } catch (CredentialException e) {
            return e.getMessage();
        }
    }
}
