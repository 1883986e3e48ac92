package dev.plait.server.internal;

import static java.util.Objects.requireNonNull;

import dev.plait.logunit.internal.disk.Disk;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.protocol.internal.tls.Credentials;
import dev.plait.server.PlaitServer;
import java.util.function.BiFunction;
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
    private static volatile @Nullable BiFunction<PlaitServer.Builder, Disk, PlaitServer> mirrors;

    /** For {@link PlaitServer}'s initializer. */
    public static void open(
            Function<PlaitServer, Backstage> access, BiFunction<PlaitServer.Builder, Disk, PlaitServer> launchMirror) {
        door = access;
        mirrors = launchMirror;
    }

    /** Takes over a mirror's disk, and serves it as {@link RunningNode#mirror} is told to. */
    public static PlaitServer launchMirror(PlaitServer.Builder settings, Disk disk) {
        return requireNonNull(mirrors).apply(settings, disk);
    }

    public static Backstage of(PlaitServer server) {
        return requireNonNull(door).apply(server);
    }
}
