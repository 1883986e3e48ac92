package dev.plait.runtime.internal.client;

import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.message.Message.Appended;
import dev.plait.protocol.internal.message.Message.Farewell;
import dev.plait.protocol.internal.message.Message.Goodbye;
import dev.plait.protocol.internal.message.Message.Heartbeat;
import dev.plait.protocol.internal.message.Message.Hello;
import dev.plait.protocol.internal.message.Message.MarkReply;
import dev.plait.protocol.internal.message.Message.PageReply;
import dev.plait.protocol.internal.message.Message.Reply;
import dev.plait.protocol.internal.message.Message.Welcome;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.protocol.internal.seam.Link;
import dev.plait.protocol.internal.seam.Loop;
import dev.plait.protocol.internal.seam.Network;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.StorageException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import lombok.RequiredArgsConstructor;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a client connected: dials the endpoints in turn with back-off, shakes hands, and drops a link that has fallen
 * silent. Owned by the client's loop.
 */
@Slf4j
@RequiredArgsConstructor
final class Connection {
    private static final long FIRST_BACKOFF_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long MAX_BACKOFF_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final int SILENT_HEARTBEATS = 10;

    /** A few failures are a restart; this many, about a second's worth, deserve a word. */
    private static final int FAILURES_BEFORE_WARNING = 8;

    interface Owner {
        void onConnected();

        void onDisconnected();

        void onReply(Reply reply);

        void onWritable();

        /** No connection to this store will ever work again. */
        void onFatal(Supplier<PlaitException> failure);
    }

    private final Loop loop;
    private final Network network;
    private final Target target;
    private final RandomGenerator random;
    private final Owner owner;

    private @Nullable Attempt attempt;
    private @Nullable Welcome lastWelcome;
    private long mark;
    private int dialed;
    private int failures;
    private String lastProblem = "no answer yet";
    private boolean closed;

    void dial() {
        if (!closed) {
            attempt = new Attempt(target.endpoints().get(dialed));
            dialed = (dialed + 1) % target.endpoints().size();
        }
    }

    /** The handshake of the live connection, or null if there is none. */
    @Nullable
    Welcome welcome() {
        return attempt != null && attempt.welcomed ? lastWelcome : null;
    }

    boolean isWritable() {
        return attempt != null && attempt.welcomed && attempt.link.isWritable();
    }

    /** Sends the message if there is a live connection. */
    void send(Message message) {
        if (attempt != null && attempt.welcomed) {
            attempt.link.send(message);
        }
    }

    /** The highest mark seen. Whatever is sent from now on lands above it. */
    long mark() {
        return mark;
    }

    /** Why a call may have met its deadline. */
    String describeDelay() {
        return welcome() != null
                ? target.name() + " did not answer before the deadline. It may be overloaded or its disk stalled;"
                        + " check it, or raise the timeout."
                : "Could not reach " + target.name() + " before the deadline (" + lastProblem
                        + "). Check the URL, and that the server is running.";
    }

    void close() {
        closed = true;
        if (attempt != null) {
            attempt.link.close();
            attempt = null;
        }
    }

    private void drop(Attempt lost, String problem) {
        lost.link.close();
        attempt = null;
        lastProblem = target.endpoints().size() == 1 ? problem : lost.endpoint + ": " + problem;
        if (lost.welcomed) {
            owner.onDisconnected();
        }
        if (++failures == FAILURES_BEFORE_WARNING) {
            log.warn("Cannot reach {} ({}); still trying", target.name(), lastProblem);
        }
        long backoff = Math.min(MAX_BACKOFF_NANOS, FIRST_BACKOFF_NANOS << Math.min(failures - 1, 10));
        loop.schedule(backoff / 2 + random.nextLong(backoff / 2), this::dial);
    }

    /** One link, from dialing to its end. */
    private final class Attempt implements Link.Listener {
        private final Endpoint endpoint;
        private final Link link;
        private boolean welcomed;

        Attempt(Endpoint endpoint) {
            this.endpoint = endpoint;
            this.link = network.connect(endpoint, this);
            Welcome last = lastWelcome;
            link.send(new Hello(
                    Message.OLDEST_VERSION,
                    Message.NEWEST_VERSION,
                    last == null ? null : last.cluster(),
                    last == null ? 0 : last.epoch(),
                    mark));
            if (!target.embedded()) {
                watch(0, 0);
            }
        }

        /** Counts checks rather than time, so that a pause of this process is not taken for the server's silence. */
        private void watch(long receivedBefore, int silentChecks) {
            loop.schedule(Message.HEARTBEAT_NANOS, () -> {
                if (attempt != this) {
                    return;
                }
                int silent = link.received() == receivedBefore ? silentChecks + 1 : 0;
                if (silent >= SILENT_HEARTBEATS) {
                    drop(this, "it has been silent for " + SILENT_HEARTBEATS + " s");
                } else {
                    watch(link.received(), silent);
                }
            });
        }

        @Override
        public boolean onMessage(Message message) {
            if (message instanceof Reply reply && welcomed) {
                mark = Math.max(mark, markIn(reply));
                owner.onReply(reply);
            } else if (message instanceof Heartbeat heartbeat && welcomed) {
                mark = Math.max(mark, heartbeat.mark());
                // Only a connection that lasts ends the back-off, or one that dies at once would be redialed hotly.
                failures = 0;
            } else if (message instanceof Welcome welcome && !welcomed) {
                welcomed = true;
                lastWelcome = welcome;
                mark = Math.max(mark, welcome.mark());
                owner.onConnected();
            } else if (message instanceof Goodbye goodbye) {
                onGoodbye(goodbye);
            } else {
                onClosed("it sent an unexpected " + message.getClass().getSimpleName(), true);
            }
            return true;
        }

        private void onGoodbye(Goodbye goodbye) {
            if (goodbye.farewell() == Farewell.INCOMPATIBLE) {
                owner.onFatal(() -> new PlaitException(target.name() + " refused this client. " + goodbye.reason()));
            } else if (goodbye.farewell() == Farewell.FAILED && target.embedded()) {
                owner.onFatal(() -> new StorageException(goodbye.reason()));
            } else {
                drop(this, goodbye.reason());
            }
        }

        @Override
        public void onWritable() {
            owner.onWritable();
        }

        @Override
        public void onClosed(String reason, boolean garbled) {
            if (garbled && lastWelcome == null && target.endpoints().size() == 1) {
                owner.onFatal(() -> new PlaitException(
                        endpoint + " is not a Plait server: " + reason + ". Check the host and port in the URL."));
            } else {
                drop(this, reason);
            }
        }
    }

    private static long markIn(Reply reply) {
        if (reply instanceof Appended appended) {
            return appended.address();
        }
        if (reply instanceof PageReply page) {
            return page.page().through();
        }
        return reply instanceof MarkReply answer ? answer.mark() : 0;
    }
}
