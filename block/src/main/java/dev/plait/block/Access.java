package dev.plait.block;

import dev.plait.block.internal.catalog.Subnet;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a token allows.
 *
 * @param network the addresses that may show it, like {@code 10.1.0.0/16}, or null for any
 * @param expires when it ends by the gateway's clock, or null for never
 */
public record Access(
        boolean writes, @Nullable String network, @Nullable Instant expires) {
    public static final Access READ_WRITE = new Access(true, null, null);
    public static final Access READ_ONLY = new Access(false, null, null);

    public Access {
        if (network != null) {
            var unused = Subnet.parse(network);
        }
    }

    public Access from(String addresses) {
        return new Access(writes, addresses, expires);
    }

    public Access until(Instant end) {
        return new Access(writes, network, end);
    }
}
