package dev.plait.logunit.internal;

import dev.plait.logunit.internal.index.NamePage;
import dev.plait.protocol.internal.layout.Shards;
import dev.plait.protocol.internal.message.Message.ListStreams;
import dev.plait.protocol.internal.message.Message.NamesReply;
import dev.plait.protocol.internal.message.Message.Refusal;
import dev.plait.protocol.internal.message.Message.Refused;
import dev.plait.protocol.internal.message.Message.Reply;
import java.util.NavigableSet;
import java.util.TreeSet;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * Puts a page of a listing together from nodes that each have some shards. Every node that has a shard whole knows every
 * trim, so whatever one of them lists is right, and the answer is the union.
 */
@RequiredArgsConstructor
final class NamePieces {
    private final ListStreams request;
    private final NavigableSet<String> names = new TreeSet<>();

    /** The least name at which a piece was cut short. The union is complete only that far. */
    private @Nullable String end;

    private long covered;

    void add(long shards, Reply reply) {
        if (reply instanceof NamesReply piece) {
            covered |= shards;
            names.addAll(piece.names());
            if (piece.more()) {
                String last = piece.names().get(piece.names().size() - 1);
                end = end == null || last.compareTo(end) < 0 ? last : end;
            }
        }
    }

    /** Whether each stream has been judged by a node that has all of it. */
    boolean hasEveryPartition() {
        return (covered & Shards.ALL_PARTITIONS) == Shards.ALL_PARTITIONS;
    }

    Reply answer() {
        if (Shards.derivableFrom(covered) != Shards.ALL) {
            return new Refused(
                    request.id(),
                    Refusal.UNAVAILABLE,
                    "the serving nodes do not have every stream between them; wait while they copy, or bring back those that are down");
        }
        NamePage page = NamePage.of(end == null ? names : names.headSet(end, true), request.prefix(), request.limit());
        return new NamesReply(request.id(), page.names(), page.more() || end != null);
    }
}
