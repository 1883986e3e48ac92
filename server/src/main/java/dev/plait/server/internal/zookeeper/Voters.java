package dev.plait.server.internal.zookeeper;

import dev.plait.protocol.internal.seam.Endpoint;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The voting servers of the embedded ensemble, as node addresses by server id.
 *
 * @param version ZooKeeper's number for this configuration; 0 for one that no leader has committed
 */
record Voters(SortedMap<Long, Endpoint> byId, long version) {
    private static final Pattern VOTER = Pattern.compile("server\\.(\\d+)=(\\S+:\\d+):\\d+:participant");
    private static final Pattern VERSION = Pattern.compile("version=(\\p{XDigit}+)");

    /** Every seed has to number the seeds alike, whatever their order in its list. */
    static Voters founding(List<Endpoint> seeds) {
        SortedMap<Long, Endpoint> byId = new TreeMap<>();
        seeds.stream()
                .sorted(Comparator.comparing(Endpoint::toString))
                .limit(Seating.MAX_VOTERS)
                .forEach(seed -> byId.put(byId.size() + 1L, seed));
        return new Voters(byId, 0);
    }

    /** Reads ZooKeeper's text for a configuration. */
    static Voters parse(String text) {
        SortedMap<Long, Endpoint> byId = new TreeMap<>();
        for (Matcher voter = VOTER.matcher(text); voter.find(); ) {
            byId.put(Long.parseLong(voter.group(1)), Ports.nodeOfQuorum(Endpoint.parse(voter.group(2))));
        }
        Matcher version = VERSION.matcher(text);
        return new Voters(byId, version.find() ? Long.parseLong(version.group(1), 16) : 0);
    }

    static String line(long id, Endpoint node, String type) {
        return "server." + id + "=" + Ports.quorum(node) + ":"
                + Ports.election(node).port() + ":" + type;
    }

    List<String> lines() {
        return byId.entrySet().stream()
                .map(voter -> line(voter.getKey(), voter.getValue(), "participant"))
                .toList();
    }

    String text() {
        return String.join("\n", lines()) + "\nversion=" + Long.toHexString(version);
    }

    List<Endpoint> nodes() {
        return List.copyOf(byId.values());
    }

    @Nullable
    Long idAt(Endpoint node) {
        return byId.keySet().stream()
                .filter(id -> node.equals(byId.get(id)))
                .findAny()
                .orElse(null);
    }

    Voters keeping(Predicate<Endpoint> test) {
        SortedMap<Long, Endpoint> kept = new TreeMap<>(byId);
        kept.values().removeIf(test.negate());
        return new Voters(kept, version);
    }

    /** The server takes the place of any other at its address. */
    Voters with(long id, Endpoint node) {
        Voters others = keeping(other -> !other.equals(node));
        others.byId.put(id, node);
        return others;
    }
}
