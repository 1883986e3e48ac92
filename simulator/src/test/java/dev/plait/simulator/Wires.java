package dev.plait.simulator;

import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.message.Message.Envelope;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.protocol.internal.seam.Link;
import dev.plait.protocol.internal.seam.Network;
import dev.plait.protocol.internal.wire.Frames;
import dev.plait.server.internal.node.Node;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * The network. Like TCP, a connection delivers in order, waits out a partition, and loses its unsent tail when it breaks.
 * Different connections overtake each other freely. Every message passes through the real wire format.
 */
final class Wires {
    static final int PLACES = 256;

    /** A message as it leaves. */
    record Flight(int from, int to, Object message) {}

    private final World world;
    private final Map<Endpoint, Machine> listeners = new HashMap<>();
    private final Set<End> ends = new LinkedHashSet<>();
    private final boolean[][] cut = new boolean[PLACES][PLACES];
    private final ByteWriter frame = new ByteWriter();

    /** What is added to every message to or from a place. */
    final long[] lag = new long[PLACES];

    long latency = 100 * Timeline.MICROSECOND;
    /** One message in so many is held up for long, which lets others overtake it. */
    int stragglers;
    /** When the far ends of all silently broken connections will have found out. */
    long noticedBy;
    /** Sees every message, a node's without its envelope. */
    Consumer<Flight> tap = flight -> {};
    /** A message that matches waits, with all behind it, until it does not and {@link #release} is called. */
    Predicate<Flight> hold = flight -> false;

    /** A message that matches is never sent. No network does that; it lets a scenario hold up the copying alone. */
    Predicate<Flight> vanish = flight -> false;

    /** What a place's messages become as they leave. */
    BiFunction<Integer, Message, Message> disguise = (from, message) -> message;

    Wires(World world) {
        this.world = world;
    }

    /** Points a name at a machine, or at nothing. */
    void resolve(Endpoint address, Machine machine) {
        listeners.put(address, machine);
    }

    Network from(Host host) {
        return (endpoint, listener) -> {
            Machine machine = listeners.get(endpoint);
            End near = new End(host, machine == null ? host.place : machine.place);
            near.listener = listener;
            near.target = machine;
            near.transmit(Signal.OPEN, null);
            return near;
        };
    }

    void cut(int from, int to) {
        cut[from][to] = true;
    }

    void heal(int from, int to) {
        cut[from][to] = false;
        release();
    }

    void healAll() {
        Arrays.stream(cut).forEach(row -> Arrays.fill(row, false));
        Arrays.fill(lag, 0);
        hold = flight -> false;
        vanish = flight -> false;
        release();
    }

    void release() {
        List.copyOf(ends).forEach(End::pump);
    }

    /** The end of a process. The others hear of it only if its machine is still there to tell them. */
    void onExit(Host host, boolean told) {
        for (End end : List.copyOf(ends)) {
            if (end.host == host) {
                if (!told || world.random.nextBoolean()) {
                    end.outgoing.removeIf(packet -> packet.signal != Signal.OPEN);
                }
                end.mute = !told;
                end.close();
            }
        }
    }

    /** Breaks one connection that matches, and says whether there was one. The far end may not notice for a while. */
    boolean reset(BiPredicate<Integer, Integer> places) {
        List<End> open = ends.stream()
                .filter(end -> !end.closed && places.test(end.host.place, end.far))
                .toList();
        if (open.isEmpty()) {
            return false;
        }
        End end = open.get(world.random.nextInt(open.size()));
        if (world.random.nextBoolean()) {
            end.outgoing.clear();
        }
        end.mute = world.random.nextInt(4) == 0;
        noticedBy = end.mute ? world.time.now() + 5 * Timeline.SECOND : noticedBy;
        end.close();
        end.host.execute(() -> end.tell("connection reset"));
        return true;
    }

    /** Breaks every connection at its end in one place. The far ends are not told, and get what was on its way. */
    void resetAt(int near, int far) {
        for (End end : List.copyOf(ends)) {
            if (!end.closed && end.host.place == near && end.far == far) {
                end.mute = true;
                end.close();
                end.host.execute(() -> end.tell("connection reset"));
            }
        }
    }

    /** Drops all that is on its way from one place to another, which breaks those connections. */
    void loseAll(int near, int far) {
        ends.stream().filter(end -> end.host.place == near && end.far == far).forEach(end -> end.outgoing.clear());
        resetAt(near, far);
    }

    private enum Signal {
        OPEN,
        DATA,
        CLOSE
    }

    /** Where computing takes time, the receiver has to decode the frame. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Packet(Signal signal, long arrival, Message message, byte[] frame) {
        Message decoded() {
            return frame == null ? message : Frames.read(frame, frame.length);
        }
    }

    private final class End implements Link {
        final Host host;
        final int far;
        final ArrayDeque<Packet> outgoing = new ArrayDeque<>();
        final ArrayDeque<Message> inbox = new ArrayDeque<>();
        Link.Listener listener;
        Machine target;
        End other;
        boolean closed;
        boolean told;
        boolean mute;
        boolean paused;
        boolean farClosed;
        boolean sending;
        boolean receiving;
        long lastArrival;
        long received;

        End(Host host, int far) {
            this.host = host;
            this.far = far;
            ends.add(this);
        }

        @Override
        public void send(Message message) {
            Flight flight = flightOf(message);
            if (!closed && !vanish.test(flight)) {
                frame.clear();
                Frames.write(frame, disguise.apply(host.place, message));
                world.digest(ByteBuffer.wrap(frame.array()).getLong(0));
                transmit(Signal.DATA, world.costs == null ? Frames.read(frame.array(), frame.size()) : message);
                chargeSend();
                world.trace(flight);
                tap.accept(flight);
            }
        }

        /** As in the real transport, the messages of one turn of the loop share a system call. */
        private void chargeSend() {
            if (host.core != null && !sending) {
                sending = true;
                host.execute(() -> {
                    sending = false;
                    host.core.charge(world.costs.sendNanos());
                });
            }
        }

        private void chargeReceive() {
            if (host.core != null && !receiving) {
                receiving = true;
                host.core.charge(world.costs.receiveNanos());
                host.execute(() -> receiving = false);
            }
        }

        private Flight flightOf(Message message) {
            return new Flight(host.place, far, message instanceof Envelope envelope ? envelope.body() : message);
        }

        void transmit(Signal signal, Message message) {
            long delay = latency / 2 + world.random.nextLong(latency) + lag[host.place] + lag[far];
            if (stragglers > 0 && world.random.nextInt(stragglers) == 0) {
                delay += world.random.nextLong(40 * Timeline.MILLISECOND);
                world.count(Fault.REORDERING);
            }
            long arrival = world.time.now() + delay;
            boolean withTheLast = arrival <= lastArrival;
            lastArrival = Math.max(lastArrival, arrival);
            byte[] undecoded = world.costs == null || message == null ? null : frame.toArray();
            outgoing.add(new Packet(signal, lastArrival, message, undecoded));
            if (!withTheLast) {
                world.time.after(delay, this::pump);
            }
        }

        void pump() {
            while (!outgoing.isEmpty()
                    && outgoing.peek().arrival <= world.time.now()
                    && !cut[host.place][far]
                    && !(outgoing.peek().message != null && hold.test(flightOf(outgoing.peek().message)))) {
                arrive(outgoing.remove());
            }
            if (closed && outgoing.isEmpty()) {
                ends.remove(this);
            }
        }

        private void arrive(Packet packet) {
            End to = other;
            if (packet.signal == Signal.OPEN) {
                open();
            } else if (to != null) {
                to.host.execute(() -> to.receive(packet.decoded()));
            }
        }

        private void open() {
            Host server = target == null ? null : target.host;
            if (server != null) {
                End accepted = new End(server, host.place);
                Node node = target.node;
                accepted.other = this;
                other = accepted;
                server.execute(() -> accepted.listener = node.accept(accepted));
            } else if (target == null || (target.powered && !cut[far][host.place])) {
                host.after(latency, () -> {
                    if (!closed) {
                        close();
                        tell(target == null ? "the host name is unknown" : "connection refused");
                    }
                });
            }
        }

        /** Null is the other end's close. */
        void receive(Message message) {
            received++;
            chargeReceive();
            if (message == null) {
                farClosed = true;
            } else {
                inbox.add(message);
            }
            deliver();
        }

        private void deliver() {
            while (!closed && !paused && !inbox.isEmpty()) {
                paused = !listener.onMessage(inbox.peek());
                if (!paused) {
                    inbox.poll();
                }
            }
            if (farClosed && !closed) {
                mute = true;
                close();
                tell("the other end closed the connection");
            }
        }

        void tell(String reason) {
            if (!told) {
                listener.onClosed(reason, false);
            }
        }

        @Override
        public boolean isWritable() {
            return true;
        }

        @Override
        public void resume() {
            if (paused) {
                paused = false;
                host.execute(this::deliver);
            }
        }

        @Override
        public long received() {
            return received;
        }

        @Override
        public void close() {
            // An owner that closes a link hears nothing more of it.
            told |= closed;
            if (!closed && !mute) {
                transmit(Signal.CLOSE, null);
            }
            closed = true;
        }
    }
}
