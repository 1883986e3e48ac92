package dev.plait.runtime.internal.client;

import dev.plait.protocol.internal.entry.Origin;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.message.Message.Fence;
import dev.plait.protocol.internal.message.Message.MarkReply;
import dev.plait.protocol.internal.message.Message.PageReply;
import dev.plait.protocol.internal.message.Message.ReadStream;
import dev.plait.protocol.internal.message.Message.Reply;
import dev.plait.protocol.internal.message.Message.Trimmed;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.TrimmedException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds out which of one writer's writes landed. It fences the writer, which answers once the mark has passed all that
 * the writer was granted, and then reads each write's stream from its floor to that mark. What is not there by then
 * never will be. Owned by the client's loop.
 */
final class WriteSearch {
    private final Queries queries;
    private final BooleanSupplier wanted;
    private final Consumer<WriteSearch> onDone;
    private final Origin writer;
    private final Map<String, Long> floors = new LinkedHashMap<>();
    private final Map<Origin, Long> found = new LinkedHashMap<>();
    private final Map<String, Long> trims = new LinkedHashMap<>();
    private final Map<String, PlaitException> failures = new LinkedHashMap<>();
    private int streamsLeft;

    /** Takes tokens that share an epoch and a writer. */
    WriteSearch(Queries queries, List<WriteToken> tokens, BooleanSupplier wanted, Consumer<WriteSearch> onDone) {
        this.queries = queries;
        this.wanted = wanted;
        this.onDone = onDone;
        this.writer = tokens.get(0).origin();
        for (WriteToken token : tokens) {
            floors.merge(token.stream(), token.floor(), Math::min);
            found.put(token.origin(), 0L);
        }
        streamsLeft = floors.size();
    }

    void start() {
        queries.ask(id -> new Fence(id, writer.epoch(), writer.writer()), wanted, reply -> {
            floors.forEach((stream, floor) -> {
                if (reply instanceof MarkReply fenced) {
                    scan(stream, floor, fenced.mark());
                } else {
                    fail(stream, reply);
                }
            });
        });
    }

    /** The write's address, or 0 if it was not found. */
    long addressOf(WriteToken token) {
        return found.getOrDefault(token.origin(), 0L);
    }

    /** Why not finding the write proves nothing, or null if it proves that it did not land. */
    @Nullable
    PlaitException doubtAbout(WriteToken token) {
        if (token.trim()) {
            return new PlaitException("A trim leaves no entry to find. Repeat it, which does no harm.");
        }
        long trim = trims.getOrDefault(token.stream(), 0L);
        return trim > token.floor()
                ? new TrimmedException("The part of the log that would tell has been trimmed.", trim)
                : failures.get(token.stream());
    }

    private void scan(String stream, long after, long through) {
        queries.ask(id -> new ReadStream(id, StreamRange.forward(stream, after, through)), wanted, reply -> {
            if (reply instanceof Trimmed trimmed) {
                trims.put(stream, trimmed.trimmedThrough());
                scan(stream, trimmed.trimmedThrough(), through);
            } else if (reply instanceof PageReply answer) {
                StreamPage page = answer.page();
                page.entries().forEach(entry -> found.replace(entry.origin(), entry.address()));
                if (page.more()) {
                    scan(stream, page.completeThrough(), through);
                } else {
                    finishStream();
                }
            } else {
                fail(stream, reply);
            }
        });
    }

    private void fail(String stream, Reply reply) {
        failures.put(stream, Queries.failure(reply));
        finishStream();
    }

    private void finishStream() {
        if (--streamsLeft == 0) {
            onDone.accept(this);
        }
    }
}
