package dev.plait.server.internal;

import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.runtime.PlaitException;
import dev.plait.server.internal.zookeeper.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads and checks the addresses of a cluster, as an operator gives them. */
public final class Addresses {
    private Addresses() {}

    /** Host names do not differ by case, so they are kept in lower case. */
    public static Endpoint parse(String text) {
        try {
            Endpoint parsed = Endpoint.parse(text);
            // An IPv6 zone names an interface, where case matters.
            return parsed.host().contains("%")
                    ? parsed
                    : new Endpoint(parsed.host().toLowerCase(Locale.ROOT), parsed.port());
        } catch (IllegalArgumentException e) {
            throw new PlaitException(String.valueOf(e.getMessage()));
        }
    }

    /** Each text is a list, with commas or spaces between its items. The result is sorted and has no repeats. */
    public static List<Endpoint> parseSeeds(String... texts) {
        List<Endpoint> seeds = Arrays.stream(String.join(",", texts).split("[,\\s]+"))
                .map(seed -> seed.replaceFirst("(?i)^plait://", ""))
                .filter(seed -> !seed.isEmpty())
                .map(Addresses::parse)
                .distinct()
                .sorted(Comparator.comparing(Endpoint::toString))
                .toList();
        if (seeds.isEmpty() || seeds.size() > Layout.MAX_NODES) {
            throw new PlaitException("Name 1 to " + Layout.MAX_NODES + " seeds, like a:7400,b:7400,c:7400.");
        }
        seeds.forEach(Addresses::requireDialable);
        return seeds;
    }

    public static Endpoint requireDialable(Endpoint address) {
        if (address.port() == 0 || address.host().matches("0\\.0\\.0\\.0|[0:]+")) {
            throw new PlaitException(
                    "Other nodes cannot connect to " + address + ". Give a host and a port by which they can.");
        }
        return address;
    }

    /** The seed that stands for the listening address, whatever its spelling, or else that address itself. */
    public static Endpoint advertised(Endpoint listen, List<Endpoint> seeds) {
        if (seeds.contains(listen)) {
            return listen;
        }
        InetAddress bound = resolve(listen);
        boolean everywhere = bound != null && bound.isAnyLocalAddress();
        List<Endpoint> own = seeds.stream()
                .filter(seed -> seed.port() == listen.port() && bound != null)
                .filter(seed -> everywhere ? isLocal(resolve(seed)) : Objects.equals(bound, resolve(seed)))
                .toList();
        if (own.size() == 1) {
            return own.get(0);
        }
        if (everywhere || own.size() > 1) {
            throw new PlaitException("This node listens on " + listen + ", and cannot tell by which address the others"
                    + " reach it. Give that address with --advertise.");
        }
        return listen;
    }

    /** The embedded ZooKeeper takes the ports just above each node's own. */
    public static void requireRoomAbove(Endpoint listen, Endpoint advertised, List<Endpoint> seeds) {
        List<Endpoint> nodes =
                Stream.concat(seeds.stream(), Stream.of(advertised)).toList();
        for (Endpoint node : Stream.concat(nodes.stream(), Stream.of(listen)).toList()) {
            if (node.port() == 0 || node.port() + Ports.COUNT > 65535) {
                throw new PlaitException("A node of a cluster needs a fixed port with " + Ports.COUNT + " more above"
                        + " it, which " + node + " is not. Choose a port from 1 to " + (65535 - Ports.COUNT) + ".");
            }
        }
        for (Endpoint low : nodes) {
            for (Endpoint high : nodes) {
                int apart = high.port() - low.port();
                if (low.host().equals(high.host()) && apart > 0 && apart <= Ports.COUNT) {
                    throw new PlaitException(low + " and " + high + " are too close: a node also uses the ports just"
                            + " above its own. Put nodes on one host 10 ports apart, like 7400, 7410 and 7420.");
                }
            }
        }
    }

    /** Refuses to serve a network without TLS, unless that was asked for. A host that does not resolve cannot be bound. */
    public static void requireProtection(Endpoint listen, boolean tls, boolean insecure) {
        if (tls && insecure) {
            throw new PlaitException("--insecure is for a node without TLS. Leave out either it or --tls.");
        }
        InetAddress host = tls || insecure ? null : resolve(listen);
        if (host != null && !host.isLoopbackAddress()) {
            throw new PlaitException("Anybody who can reach " + listen + " could read and change all data, since it is"
                    + " beyond loopback and has no TLS. Add --tls DIR (see plait certs), or --insecure if you trust the"
                    + " whole network.");
        }
    }

    public static boolean isLoopback(Endpoint endpoint) {
        InetAddress host = resolve(endpoint);
        return host != null && host.isLoopbackAddress();
    }

    private static @Nullable InetAddress resolve(Endpoint endpoint) {
        try {
            return InetAddress.getByName(endpoint.host());
        } catch (IOException e) {
            return null;
        }
    }

    private static boolean isLocal(@Nullable InetAddress host) {
        try {
            return host != null && (host.isLoopbackAddress() || NetworkInterface.getByInetAddress(host) != null);
        } catch (IOException e) {
            return false;
        }
    }
}
