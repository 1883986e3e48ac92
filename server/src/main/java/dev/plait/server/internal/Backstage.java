package dev.plait.server.internal;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.protocol.internal.tls.Credentials;
import dev.plait.server.PlaitServer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What the command line needs of a {@link PlaitServer} beyond its public methods.
 *
 * @param listen with the port that was really bound
 */
public record Backstage(
        RunningNode node, Endpoint listen, @Nullable Credentials credentials) {
    private static volatile @Nullable Function<PlaitServer, Backstage> door;

    /** For {@link PlaitServer}'s initializer. */
    public static void open(Function<PlaitServer, Backstage> access) {
        door = access;
    }

    public static Backstage of(PlaitServer server) {
        return requireNonNull(door).apply(server);
    }
}
