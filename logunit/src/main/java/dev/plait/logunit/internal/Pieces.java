package dev.plait.logunit.internal;

import dev.plait.logunit.internal.index.PageBuilder;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.entry.Stretch;
import dev.plait.protocol.internal.layout.Shards;
import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.message.Message.BoundsReply;
import dev.plait.protocol.internal.message.Message.EntryReply;
import dev.plait.protocol.internal.message.Message.GetBounds;
import dev.plait.protocol.internal.message.Message.PageReply;
import dev.plait.protocol.internal.message.Message.ReadStream;
import dev.plait.protocol.internal.message.Message.Reply;
import dev.plait.protocol.internal.message.Message.ScanLog;
import dev.plait.protocol.internal.message.Message.StretchReply;
import dev.plait.protocol.internal.message.Message.Trimmed;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** Puts the answer to a read together from nodes that each have some shards of it. */
@RequiredArgsConstructor
final class Pieces {
    private final Message request;
    private final List<Reply> replies = new ArrayList<>();
    private long covered;

    /** Returns the whole answer, or null while pieces are missing. */
    @Nullable
    Reply add(long shards, Reply reply) {
        if (shards == 0) {
            return null;
        }
        if (request instanceof ScanLog scan) {
            replies.add(reply);
            covered |= shards;
            return Shards.derivableFrom(covered) == Shards.ALL ? mergeStretches(scan) : null;
        }
        long wanted = LocalReads.shardOf(request);
        if ((shards & wanted) != 0 || reply instanceof EntryReply) {
            return reply;
        }
        replies.add(reply);
        covered |= shards;
        if ((Shards.derivableFrom(covered) & wanted) == 0) {
            return null;
        }
        if (request instanceof ReadStream read) {
            return mergePages(read.id(), read.range());
        }
        return request instanceof GetBounds ? mergeBounds(reply.id()) : reply;
    }

    private Reply mergeStretches(ScanLog scan) {
        NavigableMap<Long, Entry> inOrder = new TreeMap<>();
        long through = scan.through();
        for (Reply reply : replies) {
            Stretch stretch = ((StretchReply) reply).stretch();
            stretch.entries().forEach(entry -> inOrder.put(entry.address(), entry));
            through = Math.min(through, stretch.through());
        }
        return new StretchReply(
                scan.id(),
                Stretch.of(
                        scan.after(), List.copyOf(inOrder.headMap(through, true).values()), through));
    }

    private Reply mergeBounds(long id) {
        long trim = 0;
        long tail = 0;
        for (Reply reply : replies) {
            StreamBounds bounds = ((BoundsReply) reply).bounds();
            trim = Math.max(trim, bounds.trimmedThrough());
            tail = Math.max(tail, bounds.tail());
        }
        return new BoundsReply(id, new StreamBounds(trim, tail));
    }

    /** The pages are complete together only as far as the shortest of those that were cut short. */
    private Reply mergePages(long id, StreamRange range) {
        int sign = range.backward() ? -1 : 1;
        NavigableMap<Long, StreamEntry> inOrder = new TreeMap<>();
        long limit = Long.MAX_VALUE;
        long trim = 0;
        for (Reply reply : replies) {
            if (reply instanceof PageReply answer) {
                answer.page().entries().forEach(entry -> inOrder.put(sign * entry.address(), entry));
                limit = answer.page().more()
                        ? Math.min(limit, sign * answer.page().completeThrough())
                        : limit;
            } else {
                trim = Math.max(trim, ((Trimmed) reply).trimmedThrough());
            }
        }
        PageBuilder page = new PageBuilder(range);
        for (StreamEntry entry : inOrder.headMap(limit, true).values()) {
            if (!page.isFull() && entry.address() > trim) {
                page.add(entry);
            }
        }
        if (trim > 0 && (!range.backward() || page.size() == 0)) {
            return new Trimmed(id, trim);
        }
        return new PageReply(id, page.build(trim > 0 || limit != Long.MAX_VALUE || page.size() < inOrder.size()));
    }
}
