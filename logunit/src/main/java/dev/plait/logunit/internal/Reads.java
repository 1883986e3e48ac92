package dev.plait.logunit.internal;

import dev.plait.logunit.internal.store.EntryStore;
import dev.plait.logunit.internal.store.StoreException;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.message.Message.BoundsReply;
import dev.plait.protocol.internal.message.Message.EntryReply;
import dev.plait.protocol.internal.message.Message.GetBounds;
import dev.plait.protocol.internal.message.Message.PageReply;
import dev.plait.protocol.internal.message.Message.ReadEntry;
import dev.plait.protocol.internal.message.Message.ReadStream;
import dev.plait.protocol.internal.message.Message.Refusal;
import dev.plait.protocol.internal.message.Message.Refused;
import dev.plait.protocol.internal.message.Message.Reply;
import dev.plait.protocol.internal.message.Message.Trimmed;
import dev.plait.protocol.internal.message.NodeMessage.AskMark;
import java.util.ArrayDeque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import lombok.RequiredArgsConstructor;
import lombok.extern.slf4j.Slf4j;

/**
 * Answers reads during one epoch, on the node's loop, by CRAQ's rule: a replica that holds nothing of a stream above its
 * mark has all that is committed, since an entry commits only once every replica holds it. Otherwise it first asks the
 * sequencer for the mark, and waits for its own to get there. Nothing above the mark is ever shown.
 */
@Slf4j
@RequiredArgsConstructor
public final class Reads {
    private record Waiter(long mark, Runnable read) {}

    private final EntryStore store;
    private final SequencerStub sequencer;
    private final ArrayDeque<Waiter> waiters = new ArrayDeque<>();

    public void onReadStream(ReadStream request, Consumer<Reply> reply) {
        StreamRange range = request.range();
        long id = request.id();
        if (range.after() < 0 || range.through() < 0 || range.maxEntries() < 1) {
            reply.accept(new Refused(id, Refusal.INVALID, "Addresses cannot be negative, nor a read's limit below 1."));
            return;
        }
        Runnable read = () -> {
            StreamRange bounded = range.endingAt(Math.min(range.through(), store.mark()));
            if (bounded.after() >= bounded.through()) {
                reply.accept(new PageReply(id, new StreamPage(List.of(), bounded.through(), false)));
            } else {
                store.read(bounded, reader(id, reply, page -> new PageReply(id, page)));
            }
        };
        if (range.through() == StreamRange.LATEST) {
            whenCurrent(range.stream(), read);
        } else {
            whenCommitted(range.through(), id, reply, read);
        }
    }

    public void onReadEntry(ReadEntry request, Consumer<Reply> reply) {
        long id = request.id();
        if (request.address() < 1) {
            reply.accept(
                    new Refused(id, Refusal.INVALID, "Addresses begin at 1; there is no " + request.address() + "."));
            return;
        }
        whenCommitted(
                request.address(),
                id,
                reply,
                () -> store.read(request.address(), reader(id, reply, entry -> new EntryReply(id, entry))));
    }

    public void onGetBounds(GetBounds request, Consumer<Reply> reply) {
        long id = request.id();
        whenCurrent(
                request.stream(),
                () -> store.bounds(request.stream(), reader(id, reply, bounds -> new BoundsReply(id, bounds))));
    }

    /** The store's mark has risen. */
    public void onMark() {
        while (!waiters.isEmpty() && waiters.element().mark() <= store.mark()) {
            waiters.remove().read().run();
        }
    }

    private void whenCurrent(String stream, Runnable read) {
        if (store.holdsAboveMark(stream)) {
            afterSequencersMark(read);
        } else {
            read.run();
        }
    }

    private void whenCommitted(long address, long id, Consumer<Reply> reply, Runnable read) {
        if (address <= store.mark()) {
            read.run();
            return;
        }
        afterSequencersMark(() -> {
            if (address <= store.mark()) {
                read.run();
            } else {
                String reason = "Address " + address + " is beyond the end of the log, which is at " + store.mark()
                        + ". Use an address that this store gave out.";
                reply.accept(new Refused(id, Refusal.INVALID, reason));
            }
        });
    }

    private void afterSequencersMark(Runnable read) {
        sequencer.ask(AskMark::new, answer -> {
            waiters.add(new Waiter(answer.mark(), read));
            onMark();
        });
    }

    private static <T> EntryStore.Reader<T> reader(long id, Consumer<Reply> reply, Function<T, Reply> wrap) {
        return new EntryStore.Reader<>() {
            @Override
            public void onResult(T result) {
                reply.accept(wrap.apply(result));
            }

            @Override
            public void onTrimmed(long trimmedThrough) {
                reply.accept(new Trimmed(id, trimmedThrough));
            }

            @Override
            public void onUnreadable(StoreException failure) {
                log.error("A read failed: {}", failure.getMessage());
                reply.accept(new Refused(id, Refusal.UNREADABLE, String.valueOf(failure.getMessage())));
            }
        };
    }
}
