package dev.plait.server.internal.security;

import dev.plait.protocol.internal.seam.Loop;
import dev.plait.protocol.internal.seam.Principal;
import java.util.LinkedHashMap;
import java.util.Map;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * Bounds how many requests a node takes each second from one principal, over all its connections, or without TLS from one
 * connection. Owned by the node's loop.
 */
@RequiredArgsConstructor
public final class RequestRates {
    public static final long DEFAULT_PER_SECOND = 1_000_000;

    private static final double SECOND_NANOS = 1e9;

    private final Loop loop;
    private final long perSecond;
    /** Only the authority can add to these names. */
    private final Map<String, Allowance> byPrincipal = new LinkedHashMap<>();

    public Allowance of(Principal principal) {
        return principal.equals(Principal.UNCHECKED)
                ? new Allowance()
                : byPrincipal.computeIfAbsent(principal.name(), name -> new Allowance());
    }

    /** A bucket that holds a second's worth. It looks at the clock only when it is empty. */
    public final class Allowance {
        private long left = perSecond;
        private long filledNanos = loop.nanos();

        /** Counts a request, or says why it is one too many. */
        public @Nullable String excess() {
            if (left == 0) {
                long now = loop.nanos();
                left = (long) (perSecond * Math.min(1, (now - filledNanos) / SECOND_NANOS));
                if (left == 0) {
                    return "This client is over the node's limit of " + perSecond
                            + " requests a second. Send fewer, or raise --max-request-rate";
                }
                filledNanos = now;
            }
            left--;
            return null;
        }
    }
}
