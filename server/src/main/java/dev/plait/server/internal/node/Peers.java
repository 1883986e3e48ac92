package dev.plait.server.internal.node;

import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.message.Message.Envelope;
import dev.plait.protocol.internal.message.Message.Farewell;
import dev.plait.protocol.internal.message.Message.Goodbye;
import dev.plait.protocol.internal.message.Message.Heartbeat;
import dev.plait.protocol.internal.message.Message.PeerHello;
import dev.plait.protocol.internal.message.NodeMessage;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.protocol.internal.seam.Link;
import dev.plait.protocol.internal.seam.Loop;
import dev.plait.protocol.internal.seam.Network;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import lombok.RequiredArgsConstructor;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/**
 * A node's connections to the others. Owned by the node's loop.
 *
 * <p>Each node sends only on connections that it dialed, two to each address, so that urgent messages never wait behind
 * entries. A connection delivers in order until it is lost, and the listener hears of every loss, at both ends.
 */
@Slf4j
@RequiredArgsConstructor
final class Peers {
    private static final long FIRST_REDIAL_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final long MAX_REDIAL_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final int SILENT_SECONDS = 3;

    interface Listener {
        PeerHello hello();

        /** Messages to this node now leave. */
        void onConnected(PeerHello peer);

        /** Messages to or from this node may have been lost. */
        void onLost(NodeId peer);

        void onMessage(NodeId from, Envelope envelope);

        /** This node does not belong with one that it dialed, and is the newcomer of the two. */
        void onRefused(Endpoint address, PeerHello theirs, String reason);
    }

    private final Loop loop;
    private final Network network;
    private final Listener listener;
    private final Map<Endpoint, Route> routes = new LinkedHashMap<>();
    private final Map<NodeId, Route> open = new LinkedHashMap<>();
    private final Set<Wire> wires = new LinkedHashSet<>();
    private final Set<Endpoint> ownAddresses = new LinkedHashSet<>();
    private Set<Endpoint> wanted = new LinkedHashSet<>();
    private String lastRefusal = "";
    private boolean stopped;

    /** Keeps connections to these addresses, and to whoever connects here. */
    void want(Collection<Endpoint> addresses) {
        ownAddresses.add(listener.hello().member().address());
        wanted = new LinkedHashSet<>(addresses);
        wanted.forEach(this::reach);
    }

    /** Tries the address once, unless it is being tried already. A node that answers stays connected. */
    void meet(Endpoint address) {
        if (!routes.containsKey(address)) {
            reach(address);
        }
    }

    boolean isOwn(Endpoint address) {
        return ownAddresses.contains(address);
    }

    /** Who answers at the address, if anyone does. */
    @Nullable
    PeerHello at(Endpoint address) {
        Route route = routes.get(address);
        return route == null ? null : route.peer();
    }

    /** Why there is no connection to the address. */
    String problemWith(Endpoint address) {
        Route route = routes.get(address);
        return route == null || route.peer() != null ? "it does not answer in time" : route.problem;
    }

    /** Returns false if there is no connection. */
    boolean send(NodeId to, Envelope envelope) {
        Route route = open.get(to);
        if (route != null) {
            route.pair
                    .get(envelope.body() instanceof NodeMessage.Urgent ? 0 : 1)
                    .link
                    .send(envelope);
        }
        return route != null;
    }

    /** Takes a connection whose first message is a node's hello. */
    Link.Listener accept(Link link) {
        return new Wire(null, wire -> link);
    }

    /** Ends the connections with a node, which makes both sides shake hands again. */
    void drop(NodeId peer, String why) {
        for (Wire wire : List.copyOf(wires)) {
            if (wire.peer != null && wire.peer.member().id().equals(peer)) {
                wire.lose(why);
            }
        }
    }

    /** To be called every second. It counts calls, not time, so that a pause of this process is not taken for silence. */
    void keepAlive() {
        List.copyOf(wires).forEach(Wire::keepAlive);
    }

    void stop() {
        stopped = true;
        wires.forEach(wire -> wire.link.close());
        wires.clear();
        open.clear();
    }

    private void reach(Endpoint address) {
        if (!isOwn(address)) {
            routes.computeIfAbsent(address, Route::new).dial();
        }
    }

    private boolean isWanted(Endpoint address) {
        return !isOwn(address)
                && (wanted.contains(address)
                        || wires.stream()
                                .anyMatch(wire -> wire.peer != null
                                        && wire.peer.member().address().equals(address)));
    }

    /** The way out to one address. */
    @RequiredArgsConstructor
    private final class Route {
        private final Endpoint address;
        private List<Wire> pair = List.of();
        private String problem = "no answer yet";
        private long redialNanos = FIRST_REDIAL_NANOS;

        @Nullable
        PeerHello peer() {
            return pair.isEmpty() || pair.get(1).peer == null ? null : pair.get(0).peer;
        }

        void dial() {
            if (pair.isEmpty() && !stopped) {
                pair = List.of(connect(), connect());
            }
        }

        private Wire connect() {
            Wire wire = new Wire(this, made -> network.connect(address, made));
            wire.link.send(listener.hello());
            return wire;
        }

        /** A second address of the same node stands by, since messages must keep their order. */
        void openIfGreeted() {
            PeerHello peer = peer();
            if (peer != null && open.putIfAbsent(peer.member().id(), this) == null) {
                redialNanos = FIRST_REDIAL_NANOS;
                listener.onConnected(peer);
            }
        }

        void lose(String why) {
            PeerHello peer = peer();
            pair.forEach(Wire::close);
            pair = List.of();
            problem = why;
            if (peer != null && open.remove(peer.member().id(), this)) {
                listener.onLost(peer.member().id());
                List.copyOf(routes.values()).forEach(Route::openIfGreeted);
            }
            loop.schedule(redialNanos, () -> {
                if (isWanted(address)) {
                    reach(address);
                } else if (pair.isEmpty()) {
                    routes.remove(address, this);
                }
            });
            redialNanos = Math.min(2 * redialNanos, MAX_REDIAL_NANOS);
        }
    }

    /** One connection. Its route is null if the other node dialed. */
    private final class Wire implements Link.Listener {
        private final @Nullable Route route;
        private final Link link;
        private @Nullable PeerHello peer;
        private long receivedBefore;
        private int silentSeconds;

        Wire(@Nullable Route route, Function<Wire, Link> connect) {
            this.route = route;
            this.link = connect.apply(this);
            wires.add(this);
        }

        @Override
        public boolean onMessage(Message message) {
            if (stopped) {
                close();
            } else if (peer != null && message instanceof Envelope envelope) {
                listener.onMessage(peer.member().id(), envelope);
            } else if (peer == null && message instanceof PeerHello hello) {
                onHello(hello);
            } else if (message instanceof Goodbye goodbye) {
                lose(goodbye.reason());
            } else if (!(message instanceof Heartbeat)) {
                lose("it sent an unexpected " + message.getClass().getSimpleName());
            }
            return true;
        }

        private void onHello(PeerHello theirs) {
            PeerHello mine = listener.hello();
            if (route == null) {
                link.send(mine);
            }
            if (theirs.run() == mine.run()) {
                if (route != null) {
                    ownAddresses.add(route.address);
                }
                lose("it is this node");
                return;
            }
            String refusal = Handshake.refusal(mine, theirs);
            if (refusal != null && route != null && Handshake.mustYield(mine, theirs)) {
                listener.onRefused(route.address, theirs, refusal);
            }
            refusal = refusal != null ? refusal : displace(theirs);
            if (refusal != null) {
                refuse(refusal);
            } else if (wires.contains(this)) {
                peer = theirs;
                link.exempt();
                if (route != null) {
                    route.openIfGreeted();
                } else {
                    reach(theirs.member().address());
                }
            }
        }

        /** Ends the connections of the node's earlier process, or says why this one is not its successor. */
        private @Nullable String displace(PeerHello theirs) {
            for (Wire other : List.copyOf(wires)) {
                PeerHello rival = other.peer;
                if (rival != null && rival.member().id().equals(theirs.member().id()) && rival.run() != theirs.run()) {
                    if (!rival.member().address().equals(theirs.member().address())) {
                        return Handshake.duplicate(rival.member(), theirs.member());
                    }
                    other.lose("it has restarted");
                }
            }
            return null;
        }

        private void refuse(String refusal) {
            if (!stopped && !refusal.equals(lastRefusal)) {
                lastRefusal = refusal;
                log.warn("Refused a node. {}", refusal);
            }
            link.send(new Goodbye(Farewell.INCOMPATIBLE, refusal));
            lose(refusal);
        }

        /** The dialer hears from the other end only while its own bytes arrive there, so silence means either has failed. */
        void keepAlive() {
            boolean heard = link.received() != receivedBefore;
            receivedBefore = link.received();
            silentSeconds = heard ? 0 : silentSeconds + 1;
            if (silentSeconds >= (peer == null ? SILENT_SECONDS - 1 : SILENT_SECONDS)) {
                lose("it does not answer");
            } else if (peer != null && (heard || route != null)) {
                link.send(new Heartbeat(0));
            }
        }

        @Override
        public void onWritable() {}

        @Override
        public void onClosed(String reason, boolean garbled) {
            lose(reason);
        }

        void lose(String why) {
            if (!wires.contains(this)) {
                return;
            }
            close();
            if (route != null) {
                route.lose(why);
            } else if (peer != null) {
                listener.onLost(peer.member().id());
            }
        }

        void close() {
            wires.remove(this);
            link.close();
        }
    }
}
