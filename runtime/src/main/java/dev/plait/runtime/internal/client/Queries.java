package dev.plait.runtime.internal.client;

import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.message.Message.Refusal;
import dev.plait.protocol.internal.message.Message.Refused;
import dev.plait.protocol.internal.message.Message.Reply;
import dev.plait.protocol.internal.message.Message.Trimmed;
import dev.plait.protocol.internal.seam.Loop;
import dev.plait.runtime.DeniedException;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.StorageException;
import dev.plait.runtime.StoreFullException;
import dev.plait.runtime.TooLargeException;
import dev.plait.runtime.TrimmedException;
import dev.plait.runtime.UnavailableException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** Requests that are safe to repeat, and so are sent again on each new connection. Owned by the client's loop. */
final class Queries {
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    @RequiredArgsConstructor
    private static final class Query {
        final Message message;
        final BooleanSupplier wanted;
        final Consumer<Reply> onReply;
        /** Where it was last sent, unless that was the main connection. */
        @Nullable
        Channel route;
    }

    private final Loop loop;
    private final Connection connection;
    private final Readers readers;
    private final Map<Long, Query> outstanding = new LinkedHashMap<>();
    private long nextId = 1;
    private @Nullable String unavailable;
    private long unavailableNanos;

    Queries(Loop loop, Connection connection) {
        this.loop = loop;
        this.connection = connection;
        this.readers = new Readers(loop, connection, this::onReaderLost);
    }

    Readers readers() {
        return readers;
    }

    /** Why a call may have met its deadline. */
    String describeDelay() {
        return unavailable != null && connection.welcome() != null && loop.nanos() - unavailableNanos < 10 * RETRY_NANOS
                ? "A read could not be answered before the deadline: " + unavailable + "."
                : connection.describeDelay();
    }

    /** An id that no other request of this client has or will have. */
    long nextId() {
        return nextId++;
    }

    /** Returns whether the question was still open. */
    boolean forget(long id) {
        return outstanding.remove(id) != null;
    }

    /** Asks until it is answered or no longer wanted. Returns the question's id. */
    long ask(LongFunction<Message> question, BooleanSupplier wanted, Consumer<Reply> onReply) {
        long id = nextId();
        Query query = new Query(question.apply(id), wanted, onReply);
        outstanding.put(id, query);
        send(query);
        return id;
    }

    private void send(Query query) {
        query.route = readers.routeOf(query.message);
        if (query.route == null) {
            connection.send(query.message);
        } else {
            query.route.send(query.message);
        }
    }

    private void onReaderLost(Channel lost) {
        outstanding.values().stream().filter(query -> query.route == lost).forEach(this::send);
    }

    /** Asks on a request's behalf, and fails the request if the answer is not of the expected kind. */
    <R extends Reply> long ask(Request<?> request, LongFunction<Message> question, Class<R> kind, Consumer<R> onReply) {
        return ask(question, request::isOpen, reply -> {
            if (kind.isInstance(reply)) {
                onReply.accept(kind.cast(reply));
            } else {
                request.giveUp(failure(reply));
            }
        });
    }

    /** Returns whether anybody wanted the reply. */
    boolean onReply(Reply reply) {
        Query query = outstanding.remove(reply.id());
        if (query == null || !query.wanted.getAsBoolean()) {
            return false;
        }
        if (reply instanceof Refused refused && refused.refusal() == Refusal.UNAVAILABLE) {
            unavailable = refused.reason();
            unavailableNanos = loop.nanos();
            loop.schedule(RETRY_NANOS, () -> {
                if (query.wanted.getAsBoolean()) {
                    outstanding.put(reply.id(), query);
                    send(query);
                }
            });
        } else {
            query.onReply.accept(reply);
        }
        return true;
    }

    void onConnected() {
        prune();
        outstanding.values().forEach(this::send);
    }

    void prune() {
        outstanding.values().removeIf(query -> !query.wanted.getAsBoolean());
    }

    static PlaitException failure(Reply reply) {
        if (reply instanceof Trimmed trimmed) {
            long through = trimmed.trimmedThrough();
            return new TrimmedException(
                    "What was asked for has been trimmed, through address " + through + ". Read after that address.",
                    through);
        }
        if (reply instanceof Refused refused) {
            return switch (refused.refusal()) {
                case INVALID -> new PlaitException(refused.reason());
                case TOO_LARGE -> new TooLargeException(refused.reason());
                case FULL -> new StoreFullException(refused.reason());
                case QUOTA -> new StoreFullException(refused.reason(), true);
                case UNAVAILABLE -> new UnavailableException(refused.reason());
                case DENIED -> new DeniedException(refused.reason());
                case UNREADABLE -> new StorageException(refused.reason());
            };
        }
        return new PlaitException("The server answered with an unexpected "
                + reply.getClass().getSimpleName() + ". This is a bug in Plait; please report it.");
    }
}
