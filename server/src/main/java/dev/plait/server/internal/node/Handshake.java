package dev.plait.server.internal.node;

import dev.plait.protocol.internal.layout.Member;
import dev.plait.protocol.internal.message.Message.PeerHello;
import dev.plait.protocol.internal.seam.Endpoint;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Judges whether two nodes belong together. Both sides come to the same answer from the same two hellos. */
final class Handshake {
    private Handshake() {}

    /** Why they do not, with the remedy, or null if they do. */
    static @Nullable String refusal(PeerHello mine, PeerHello theirs) {
        Endpoint them = theirs.member().address();
        if (theirs.oldestVersion() > mine.newestVersion() || theirs.newestVersion() < mine.oldestVersion()) {
            return "The node at " + them + " speaks protocol versions " + theirs.oldestVersion() + " to "
                    + theirs.newestVersion() + ", and this one " + mine.oldestVersion() + " to " + mine.newestVersion()
                    + ". Upgrade the older of the two.";
        }
        if (mine.member().id().equals(theirs.member().id())) {
            return duplicate(theirs.member(), mine.member());
        }
        if (mine.cluster() != null
                && theirs.cluster() != null
                && !mine.cluster().equals(theirs.cluster())) {
            return "The node at " + them + " belongs to cluster " + theirs.cluster()
                    + ", and this node's data directory to cluster " + mine.cluster()
                    + ". Check --seeds and --data. Only a node with an empty directory can join another cluster.";
        }
        boolean bothKnow =
                knowsFounders(mine, theirs) && knowsFounders(theirs, mine) && !(mine.formed() && theirs.formed());
        if (bothKnow && !mine.seeds().equals(theirs.seeds())) {
            return "The seeds differ: the node at " + them + " has " + list(theirs.seeds()) + ", and this one "
                    + list(mine.seeds())
                    + ". Give every founding node the same --seeds, and a later node that same list.";
        }
        return null;
    }

    /** A later node may name any of the others, but a founder has to name all founders. */
    private static boolean knowsFounders(PeerHello node, PeerHello other) {
        Endpoint address = node.member().address();
        return !node.seeds().isEmpty()
                && (node.formed()
                        || node.seeds().contains(address)
                        || other.seeds().contains(address));
    }

    static String duplicate(Member one, Member other) {
        return "The nodes at " + one.address() + " and " + other.address() + " have the same identity, " + one.id()
                + ": one data directory is a copy of the other. Start the copy with an empty directory instead.";
    }

    /** Whether, of two that do not belong together, this is the one to stop. A newcomer must not stop a cluster. */
    static boolean mustYield(PeerHello mine, PeerHello theirs) {
        return !mine.established() && (theirs.established() || mine.uptimeMillis() < theirs.uptimeMillis());
    }

    static String list(List<Endpoint> addresses) {
        return addresses.stream().map(Endpoint::toString).collect(Collectors.joining(","));
    }
}
