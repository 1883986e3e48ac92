package dev.plait.runtime.internal.client;

import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.message.Message.Refused;
import dev.plait.protocol.internal.message.Message.Reply;
import dev.plait.protocol.internal.message.Message.Trimmed;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.StorageException;
import dev.plait.runtime.StoreFullException;
import dev.plait.runtime.TooLargeException;
import dev.plait.runtime.TrimmedException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import lombok.RequiredArgsConstructor;

/** Requests that are safe to repeat, and so are sent again on each new connection. Owned by the client's loop. */
@RequiredArgsConstructor
final class Queries {
    private record Query(Message message, BooleanSupplier wanted, Consumer<Reply> onReply) {}

    private final Connection connection;
    private final Map<Long, Query> outstanding = new LinkedHashMap<>();
    private long nextId = 1;

    /** An id that no other request of this client has or will have. */
    long nextId() {
        return nextId++;
    }

    /** Asks until it is answered or no longer wanted. */
    void ask(LongFunction<Message> question, BooleanSupplier wanted, Consumer<Reply> onReply) {
        long id = nextId();
        Query query = new Query(question.apply(id), wanted, onReply);
        outstanding.put(id, query);
        connection.send(query.message());
    }

    /** Asks on a request's behalf, and fails the request if the answer is not of the expected kind. */
    <R extends Reply> void ask(Request<?> request, LongFunction<Message> question, Class<R> kind, Consumer<R> onReply) {
        ask(question, request::isOpen, reply -> {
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
        if (query == null || !query.wanted().getAsBoolean()) {
            return false;
        }
        query.onReply().accept(reply);
        return true;
    }

    void onConnected() {
        prune();
        outstanding.values().forEach(query -> connection.send(query.message()));
    }

    void prune() {
        outstanding.values().removeIf(query -> !query.wanted().getAsBoolean());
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
                case UNREADABLE -> new StorageException(refused.reason());
            };
        }
        return new PlaitException("The server answered with an unexpected "
                + reply.getClass().getSimpleName() + ". This is a bug in Plait; please report it.");
    }
}
