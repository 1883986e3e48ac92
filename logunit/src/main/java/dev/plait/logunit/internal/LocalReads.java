package dev.plait.logunit.internal;

import dev.plait.logunit.internal.store.EntryStore;
import dev.plait.logunit.internal.store.Scan;
import dev.plait.logunit.internal.store.StoreException;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.Stretch;
import dev.plait.protocol.internal.layout.Shards;
import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.message.Message.BoundsReply;
import dev.plait.protocol.internal.message.Message.EntryReply;
import dev.plait.protocol.internal.message.Message.GetBounds;
import dev.plait.protocol.internal.message.Message.ListStreams;
import dev.plait.protocol.internal.message.Message.NamesReply;
import dev.plait.protocol.internal.message.Message.PageReply;
import dev.plait.protocol.internal.message.Message.ReadEntry;
import dev.plait.protocol.internal.message.Message.ReadStream;
import dev.plait.protocol.internal.message.Message.Refusal;
import dev.plait.protocol.internal.message.Message.Refused;
import dev.plait.protocol.internal.message.Message.Reply;
import dev.plait.protocol.internal.message.Message.ScanLog;
import dev.plait.protocol.internal.message.Message.StretchReply;
import dev.plait.protocol.internal.message.Message.Trimmed;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import lombok.RequiredArgsConstructor;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/** Answers a client's read from this node's store, whatever that has. Owned by the node's loop. */
@Slf4j
@RequiredArgsConstructor
final class LocalReads {
    private final EntryStore store;
    /** Null where there is no other copy. */
    private final @Nullable Damage damage;

    /** The shard that holds the whole answer. */
    static long shardOf(Message request) {
        if (request instanceof ReadEntry read) {
            return Shards.ofAddress(read.address());
        }
        return Shards.ofStream(
                request instanceof ReadStream read ? read.range().stream() : ((GetBounds) request).stream());
    }

    /** The shards whose share of the answer is here. */
    long covered(Message request) {
        if (request instanceof ScanLog scan) {
            return store.holdings().completeAfter(scan.after());
        }
        long after = request instanceof ReadStream read
                ? read.range().after()
                : request instanceof ReadEntry read ? read.address() - 1 : 0;
        return store.holdings().completeAfter(after);
    }

    void answer(Message request, Consumer<Reply> reply) {
        if (request instanceof ReadStream m) {
            store.read(m.range(), reader(m.id(), reply, page -> new PageReply(m.id(), page)));
        } else if (request instanceof ReadEntry m) {
            store.read(m.address(), reader(m.id(), reply, entry -> new EntryReply(m.id(), entry)));
        } else if (request instanceof ScanLog m) {
            store.scan(Shards.ALL, m.after(), m.through(), reader(m.id(), reply, scan -> replyTo(m, scan)));
        } else if (request instanceof ListStreams m) {
            store.list(
                    m.prefix(),
                    m.after(),
                    m.limit(),
                    m.emptied(),
                    reader(m.id(), reply, page -> new NamesReply(m.id(), page.names(), page.more())));
        } else {
            GetBounds m = (GetBounds) request;
            store.bounds(m.stream(), reader(m.id(), reply, bounds -> new BoundsReply(m.id(), bounds)));
        }
    }

    private Reply replyTo(ScanLog request, Scan scan) {
        if (!scan.damaged().isEmpty()) {
            if (damage != null) {
                scan.damaged().forEach(damage::report);
            }
            return new Refused(
                    request.id(),
                    Refusal.UNREADABLE,
                    "The entry at address " + scan.damaged().get(0)
                            + " is damaged. Go on after it, or restore from a backup.");
        }
        List<Entry> entries =
                scan.entries().stream().map(this::withLostPartsMarked).toList();
        return new StretchReply(request.id(), Stretch.of(request.after(), entries, scan.through()));
    }

    private Entry withLostPartsMarked(Entry entry) {
        List<Part> parts = entry.parts().stream()
                .map(part -> part.payload().length == 0 && store.trimOf(part.stream()) >= entry.address()
                        ? Stretch.lostPart(entry, part.stream())
                        : part)
                .toList();
        return new Entry(entry.address(), entry.origin(), entry.commitMillis(), parts);
    }

    private <T> EntryStore.Reader<T> reader(long id, Consumer<Reply> reply, Function<T, Reply> wrap) {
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
                if (damage != null && failure.damagedAddress() != 0) {
                    damage.report(failure.damagedAddress());
                } else {
                    log.error("A read failed: {}", failure.getMessage());
                }
                reply.accept(new Refused(id, Refusal.UNREADABLE, String.valueOf(failure.getMessage())));
            }
        };
    }
}
