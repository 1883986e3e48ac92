package dev.plait.logunit.internal.store;

import dev.plait.logunit.internal.index.RecentEntries;
import dev.plait.logunit.internal.index.StreamState;
import dev.plait.logunit.internal.index.StreamTable;
import dev.plait.logunit.internal.store.EntryStore.Reader;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.Limits;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.seam.Loop;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** Applies trims to reads, answers from the heap where it can, and sends the rest to the reader's executor. */
@RequiredArgsConstructor
final class Reads {
    private final String location;
    private final Loop loop;
    private final Executor executor;
    private final Catalog catalog;
    private final StreamTable streams;
    private final RecentEntries recent;
    private final ColdReads cold;

    void page(StreamRange asked, long mark, Reader<StreamPage> reader) {
        long through = Math.min(asked.through(), mark);
        StreamState stream = streams.find(asked.stream());
        long trim = stream == null ? 0 : stream.trimmedThrough();
        boolean reachesTrim = trim > 0 && asked.after() < trim;
        if (reachesTrim && !asked.backward()) {
            reader.onTrimmed(trim);
            return;
        }
        StreamRange range = new StreamRange(
                asked.stream(),
                Math.max(asked.after(), trim),
                through,
                asked.backward(),
                Math.max(1, Math.min(asked.maxEntries(), Limits.PAGE_ENTRIES)));
        Consumer<StreamPage> answer = page -> {
            if (!reachesTrim) {
                reader.onResult(page);
            } else if (page.entries().isEmpty()) {
                reader.onTrimmed(trim);
            } else {
                reader.onResult(new StreamPage(page.entries(), through, true));
            }
        };
        if (stream == null || range.after() >= through) {
            answer.accept(new StreamPage(List.of(), through, false));
            return;
        }
        StreamPage cached = recent.read(stream, range);
        if (cached != null) {
            answer.accept(cached);
            return;
        }
        List<IndexedSegment> segments = catalog.all();
        offLoop(() -> cold.page(segments, stream, range), answer, reader);
    }

    void entry(long address, Reader<Entry> reader) {
        List<IndexedSegment> segments = catalog.all();
        offLoop(
                () -> cold.entry(segments, address),
                found -> found.map(this::withoutTrimmedParts)
                        .ifPresentOrElse(reader::onResult, () -> reader.onTrimmed(address)),
                reader);
    }

    void scan(long shards, long after, long through, Reader<Scan> reader) {
        List<IndexedSegment> segments = catalog.all();
        offLoop(() -> cold.scan(segments, shards, after, through), reader::onResult, reader);
    }

    /**
     * Hides trimmed parts, whether or not compaction has emptied them here, and gives null if no data is left. An entry of
     * trims alone is shown while its segment lasts, so that a writer who lost the reply can find it.
     */
    private @Nullable Entry withoutTrimmedParts(Entry entry) {
        List<Part> parts = entry.parts().stream()
                .filter(part ->
                        part.kind() == Part.Kind.TRIM || bounds(part.stream()).trimmedThrough() < entry.address())
                .toList();
        if (parts.size() == entry.parts().size()) {
            return entry;
        }
        return parts.stream().anyMatch(part -> part.kind() == Part.Kind.DATA)
                ? new Entry(entry.address(), entry.origin(), entry.commitMillis(), parts)
                : null;
    }

    @Nullable
    StreamPage recent(StreamRange range) {
        StreamState stream = streams.find(range.stream());
        // A node that was away never gets what was trimmed meanwhile, so below a trim its memory may have gaps.
        return stream == null || range.after() < stream.trimmedThrough() ? null : recent.read(stream, range);
    }

    StreamBounds bounds(String name) {
        StreamState stream = streams.find(name);
        return stream == null ? new StreamBounds(0, 0) : stream.bounds();
    }

    private <T> void offLoop(Chores.Chore<T> read, Consumer<T> onResult, Reader<?> reader) {
        executor.execute(() -> {
            Runnable answer;
            try {
                T result = read.call();
                answer = () -> onResult.accept(result);
            } catch (StoreException e) {
                answer = () -> reader.onUnreadable(e);
            } catch (IOException e) {
                answer = () -> reader.onUnreadable(StoreException.of("read", location, e));
            } catch (RuntimeException | OutOfMemoryError e) {
                answer = () -> reader.onUnreadable(new StoreException("A read from " + location + " failed: " + e, e));
            }
            loop.execute(answer);
        });
    }
}
