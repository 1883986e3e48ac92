package dev.plait.logunit.internal.store;

import static java.util.Objects.requireNonNull;

import dev.plait.logunit.internal.disk.ColdTier;
import dev.plait.logunit.internal.disk.Disk;
import dev.plait.logunit.internal.index.LiveNames;
import dev.plait.logunit.internal.index.MemoryIndex;
import dev.plait.logunit.internal.index.NamePage;
import dev.plait.logunit.internal.index.RecentEntries;
import dev.plait.logunit.internal.index.StreamState;
import dev.plait.logunit.internal.index.StreamTable;
import dev.plait.logunit.internal.index.TrimFeed;
import dev.plait.logunit.internal.journal.FrameBuilder;
import dev.plait.logunit.internal.journal.Frames;
import dev.plait.logunit.internal.journal.Journal;
import dev.plait.logunit.internal.journal.Manifest;
import dev.plait.logunit.internal.journal.Segment;
import dev.plait.logunit.internal.journal.SegmentSizes;
import dev.plait.logunit.internal.store.EntryStore.Reader;
import dev.plait.logunit.internal.store.HeldEntries.Held;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.entry.Trim;
import dev.plait.protocol.internal.local.Slices;
import dev.plait.protocol.internal.seam.Loop;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * An {@link EntryStore} that writes each entry once, to the journal, and reads it from there.
 *
 * <p>Each segment has its own index: on the heap while the segment may change, then in a file that goes when the
 * segment does. Indexes are never merged, so they need next to no free space. The price, against one merged index, is
 * that a cold read of a stream that is spread thinly over many segments asks each of them.
 *
 * <p>The heap holds a small record for each stream, the held entries, a cache of recent ones and the indexes of the
 * newest segments. All of that belongs to the loop.
 */
public final class JournalStore implements EntryStore {
    private final StoreOptions options;
    private final Loop loop;
    private final StoreThreads threads;
    private final Chores chores;
    private final StreamTable streams;
    private final TrimFeed trimFeed;
    private final LiveNames names;
    private final HeldEntries held;
    private final Catalog catalog;
    private final Journal journal;
    private final RecentEntries recent;
    private final SegmentFiles readerFiles;
    private final Reads reads;
    private final JournalSlices slices;
    private final Indexer indexer;
    private final Compactor compactor;
    private final Recycler recycler;
    private final String location;
    private final Pace pace;
    private final @Nullable ColdTier coldTier;
    private final @Nullable Cooler cooler;
    private boolean overQuota;

    private @Nullable Listener listener;
    private boolean closing;
    private boolean closed;
    private final List<Runnable> awaitingClose = new ArrayList<>();

    /** Recovers the directory's journal, or starts one. It blocks, and throws {@link StoreException}. */
    public static JournalStore open(DataDirectory directory, StoreOptions options, Loop loop, StoreThreads threads) {
        try {
            return new JournalStore(directory, options, loop, threads);
        } catch (IOException e) {
            throw StoreException.of("open", directory.disk().location(), e);
        }
    }

    private JournalStore(DataDirectory directory, StoreOptions options, Loop loop, StoreThreads threads)
            throws IOException {
        this.options = options;
        this.loop = loop;
        this.threads = threads;
        Disk disk = directory.disk();
        location = disk.location();
        SegmentSizes sizes = new SegmentSizes(options.segmentBytes());
        Recovery recovered = Recovery.of(directory, sizes, options.replicated());
        Manifest manifest = recovered.manifest;
        streams = recovered.streams;
        held = recovered.held;
        catalog = new Catalog(recovered.segments);
        trimFeed = new TrimFeed(streams);
        names = new LiveNames(streams);
        for (Held next = held.pollThrough(manifest.mark()); next != null; next = held.pollThrough(manifest.mark())) {
            apply(next, null);
        }
        chores = new Chores(location, loop, threads.background(), this::onFailure);
        Journal.Setup setup = new Journal.Setup(
                disk,
                directory.manifestCell(),
                directory.salt(),
                sizes,
                options.sync(),
                loop,
                threads.writer(),
                chores);
        journal = new Journal(setup, manifest, new JournalOwner());
        indexer = new Indexer(directory, recovered, journal, catalog, chores);
        SegmentFiles.Listener onBadIndex = new BadIndexes(disk);
        recent = new RecentEntries(options.cacheBytes());
        readerFiles = new SegmentFiles(disk, onBadIndex);
        reads = new Reads(
                location,
                loop,
                threads.reader(),
                catalog,
                streams,
                recent,
                new ColdReads(location, readerFiles, streams));
        slices = new JournalSlices(disk, catalog);
        pace = new Pace(loop);
        coldTier = disk.coldTier();
        cooler = coldTier == null
                ? null
                : new Cooler(disk, catalog, chores, loop, pace, options.coldAfter(), this::onCooled);
        compactor = new Compactor(
                disk,
                journal,
                catalog,
                streams,
                chores,
                onBadIndex,
                new CompactionPolicy(options.segmentBytes()),
                loop,
                pace,
                this::isOverQuota);
        if (streams.all().stream().anyMatch(stream -> stream.trimmedThrough() > 0)) {
            compactor.onTrim();
        }
        recycler = new Recycler(
                disk,
                journal,
                catalog,
                streams,
                chores,
                threads.reader(),
                this::forget,
                onBadIndex,
                compactor,
                this::onRecyclerStep);
    }

    @Override
    public void start(Listener listener) {
        this.listener = listener;
        journal.room().provide();
        pokeUpkeep();
        if (cooler != null) {
            cooler.run();
        }
    }

    @Override
    public long mark() {
        return journal.mark();
    }

    @Override
    public Holdings holdings() {
        return journal.holdings();
    }

    @Override
    public void vouch(Holdings holdings, long mark, Runnable onSynced) {
        if (!chores.stopped()) {
            journal.holdings(holdings);
            commit(mark);
            journal.checkpoint(unlessFailed(onSynced));
        }
    }

    @Override
    public long lastCommitMillis() {
        return journal.lastCommitMillis();
    }

    @Override
    public long trimOf(String stream) {
        return reads.bounds(stream).trimmedThrough();
    }

    @Override
    public List<Entry> held() {
        return held.entries();
    }

    @Override
    public boolean holdsAboveMark(String stream) {
        return held.touches(stream);
    }

    @Override
    public long roomBytes(boolean trims) {
        return chores.stopped() || (!trims && hasTooManyStreams())
                ? 0
                : journal.room().bytes(trims);
    }

    private boolean hasTooManyStreams() {
        return streams.heapBytes() > options.streamTableBytes();
    }

    @Override
    public long costOf(long entryBytes) {
        return Journal.costOf(entryBytes);
    }

    @Override
    public void wantRoom(long bytes) {
        journal.room().want(bytes);
    }

    @Override
    public @Nullable String fullReason() {
        if (chores.stopped()) {
            return whyStopped().getMessage();
        }
        if (hasTooManyStreams()) {
            return "The store in " + location + " has so many streams that they fill their "
                    + options.streamTableBytes() + " bytes of the heap. Start it again with more heap (-Xmx).";
        }
        return recycler.isBusy() ? null : journal.room().fullReason();
    }

    @Override
    public void append(List<Entry> entries, Runnable onSynced) {
        if (chores.stopped()) {
            return;
        }
        pace.onRequests(entries.size());
        List<Entry> fresh = new ArrayList<>(entries.size());
        for (Entry entry : entries) {
            if (isNew(entry)) {
                fresh.add(entry);
            }
        }
        write(fresh, List.of(), onSynced).forEach(held::add);
    }

    /** Journals one frame, and returns the entries' places. */
    private List<Held> write(List<Entry> entries, List<Trim> trims, Runnable onSynced) {
        if (entries.isEmpty() && trims.isEmpty()) {
            journal.afterEarlier(unlessFailed(onSynced));
            return List.of();
        }
        FrameBuilder frame = new FrameBuilder(FrameBuilder.recordBytes(entries, trims));
        trims.forEach(trim -> frame.add(trim.stream(), trim.bounds()));
        int[] starts = new int[entries.size() + 1];
        starts[0] = frame.size();
        for (int i = 0; i < entries.size(); i++) {
            frame.add(entries.get(i));
            starts[i + 1] = frame.size();
            journal.noteCommitMillis(entries.get(i).commitMillis());
        }
        int offset = journal.append(frame, unlessFailed(onSynced));
        List<Held> places = new ArrayList<>(entries.size());
        for (int i = 0; i < entries.size(); i++) {
            places.add(new Held(entries.get(i), catalog.active(), offset + starts[i], starts[i + 1] - starts[i]));
        }
        return places;
    }

    @Override
    public void backfill(List<Entry> entries, List<Trim> trims, Runnable onSynced) {
        if (chores.stopped()) {
            return;
        }
        List<Trim> news = new ArrayList<>();
        for (Trim trim : trims) {
            StreamState stream = streams.findOrAdd(trim.stream());
            if (stream.learn(trim.bounds())) {
                news.add(trim);
                names.onChanged(stream);
                trimFeed.onChanged(stream);
            }
        }
        List<Held> places = new ArrayList<>();
        places.addAll(write(entries, news, () -> {
            for (Held place : places) {
                place.home().heldEntries--;
                apply(place, null);
            }
            recycler.onTrim();
            pokeUpkeep();
            onSynced.run();
        }));
        catalog.active().heldEntries += places.size();
        news.forEach(trim -> catalog.active().growingIndex().addBounds(trim.stream(), trim.bounds()));
    }

    /** A second copy of a held entry is not journaled again. Anything else that would replace an entry is a bug. */
    private boolean isNew(Entry entry) {
        Entry other = held.at(entry.address());
        if (entry.address() <= mark() || (other != null && !other.origin().equals(entry.origin()))) {
            throw new IllegalStateException("Address " + entry.address() + " is taken; the mark is " + mark());
        }
        return other == null;
    }

    private Runnable unlessFailed(Runnable onSynced) {
        return () -> {
            if (chores.failure() == null) {
                onSynced.run();
            }
        };
    }

    @Override
    public void sync(Runnable onSynced) {
        if (!chores.stopped()) {
            journal.checkpoint(unlessFailed(onSynced));
        }
    }

    @Override
    public void endEpoch(long epoch, long end) {
        List<Segment> holders = held.removeBeyond(epoch, end).stream()
                .map(dropped -> dropped.home().segment)
                .distinct()
                .toList();
        if (!holders.isEmpty() && !chores.stopped()) {
            journal.drop(holders, epoch, end);
            pokeUpkeep();
        }
    }

    @Override
    public void commit(long mark) {
        if (mark <= mark()) {
            return;
        }
        journal.mark(mark);
        boolean trimmed = false;
        boolean settled = false;
        for (Held next = held.pollThrough(mark); next != null; next = held.pollThrough(mark)) {
            trimmed |= apply(next, recent);
            settled |= catalog.isSettled(next.home());
        }
        if (trimmed) {
            recycler.onTrim();
        }
        if (settled) {
            pokeUpkeep();
        }
    }

    /** Makes a committed entry readable, and says whether it trims. */
    private boolean apply(Held committed, @Nullable RecentEntries cache) {
        Entry entry = committed.entry();
        IndexedSegment home = committed.home();
        MemoryIndex index = home.growingIndex();
        index.addEntry(entry.address(), committed.offset(), committed.length());
        if (home.firstAddress == 0 || entry.address() < home.firstAddress) {
            home.firstAddress = entry.address();
        }
        home.lastAddress = Math.max(home.lastAddress, entry.address());
        boolean trims = false;
        int[] payloads = Frames.payloadOffsets(entry, committed.offset() + committed.length());
        for (int i = 0; i < payloads.length; i++) {
            Part part = entry.parts().get(i);
            StreamState stream = streams.findOrAdd(part.stream());
            index.addPart(stream.name(), part, payloads[i]);
            if (part.kind() == Part.Kind.TRIM) {
                stream.trim(StreamState.trimOf(part, entry.address()));
                trimFeed.onChanged(stream);
                names.onChanged(stream);
                trims = true;
                continue;
            }
            if (cache != null && stream.tail() < entry.address()) {
                cache.add(
                        stream, new StreamEntry(entry.address(), entry.origin(), entry.commitMillis(), part.payload()));
            } else {
                stream.uncache();
            }
            boolean newTail = entry.address() > stream.tail();
            stream.addEntry(entry.address(), home.segment.generation());
            names.onChanged(stream);
            if (newTail && entry.address() <= stream.trimmedThrough()) {
                trimFeed.onChanged(stream);
            }
        }
        return trims;
    }

    @Override
    public void read(StreamRange range, Reader<StreamPage> reader) {
        if (serves(reader)) {
            reads.page(range, mark(), reader);
        }
    }

    @Override
    public @Nullable StreamPage recent(StreamRange range) {
        return reads.recent(range);
    }

    @Override
    public void read(long address, Reader<Entry> reader) {
        if (serves(reader)) {
            reads.entry(address, reader);
        }
    }

    @Override
    public void bounds(String stream, Reader<StreamBounds> reader) {
        if (serves(reader)) {
            reader.onResult(reads.bounds(stream));
        }
    }

    @Override
    public void list(String prefix, String after, int limit, boolean emptied, Reader<NamePage> reader) {
        if (serves(reader)) {
            reader.onResult(names.page(prefix, after, limit, emptied));
        }
    }

    @Override
    public void scan(long shards, long after, long through, Reader<Scan> reader) {
        if (serves(reader)) {
            reads.scan(shards, after, through, reader);
        }
    }

    @Override
    public Slices slices() {
        return slices;
    }

    /** On the reader's executor. */
    private void forget(IndexedSegment retired) {
        readerFiles.forget(retired);
        slices.forget(retired);
    }

    private void onCooled(IndexedSegment segment) {
        threads.reader().execute(() -> forget(segment));
        checkQuota();
    }

    @Override
    public TrimFeed.Page trimsAfter(long cursor) {
        return trimFeed.after(cursor);
    }

    private boolean serves(Reader<?> reader) {
        if (chores.stopped()) {
            reader.onUnreadable(whyStopped());
            return false;
        }
        return true;
    }

    private StoreException whyStopped() {
        StoreException failure = chores.failure();
        return failure != null ? failure : new StoreException("The store in " + location + " is closed.");
    }

    @Override
    public long diskBytes() {
        return journal.diskBytes() + indexer.diskBytes() - capacityOf(this::isCold);
    }

    private long capacityOf(Predicate<IndexedSegment> chosen) {
        return catalog.all().stream()
                .filter(chosen)
                .mapToLong(one -> one.segment.capacity())
                .sum();
    }

    private boolean isCold(IndexedSegment segment) {
        return segment.mayBeCold && requireNonNull(coldTier).holds(segment.segment.fileName());
    }

    @Override
    public long coldBytes() {
        return coldTier == null ? 0 : coldTier.bytes();
    }

    @Override
    public long quotaBytes() {
        return options.quotaBytes();
    }

    @Override
    public boolean isOverQuota() {
        return overQuota;
    }

    /** The segment that is being written does not count, since nothing could free it. */
    private void checkQuota() {
        overQuota = options.quotaBytes() > 0
                && capacityOf(one -> one != catalog.active() && !isCold(one)) + indexer.diskBytes()
                        >= options.quotaBytes();
    }

    @Override
    public Pace pace() {
        return pace;
    }

    @Override
    public void close(Runnable onClosed) {
        if (closed) {
            loop.execute(onClosed);
            return;
        }
        awaitingClose.add(onClosed);
        if (!closing) {
            closing = true;
            chores.stop();
            // Passing through each executor, and the loop between, shows that none has work of the store's left.
            journal.close(() -> loop.execute(() -> threads.background().execute(this::closeReader)));
        }
    }

    private void closeReader() {
        threads.reader().execute(() -> {
            readerFiles.close();
            slices.close();
            loop.execute(() -> {
                closed = true;
                awaitingClose.forEach(Runnable::run);
            });
        });
    }

    private void pokeUpkeep() {
        checkQuota();
        compactor.onSettled();
        indexer.poke();
        recycler.poke();
    }

    private void onFailure(StoreException failure) {
        // A store that is closed without having been started has nobody to tell.
        if (listener != null) {
            listener.onFailure(failure);
        }
    }

    private void onRecyclerStep() {
        checkQuota();
        indexer.poke();
        if (!recycler.isBusy() && journal.room().fullReason() != null) {
            announceRoom();
        }
    }

    /** Never from within one of the listener's own calls. */
    private void announceRoom() {
        chores.post(() -> requireNonNull(listener).onRoomChanged());
    }

    @RequiredArgsConstructor
    private final class BadIndexes implements SegmentFiles.Listener {
        private final Disk disk;

        @Override
        public void onRebuilt() {
            chores.post(indexer::poke);
        }

        /** Without its index the segment is read at the next start, which sets the damage aside. */
        @Override
        public void onRuined(IndexedSegment segment, StoreException damage) throws IOException {
            if (options.replicated()) {
                disk.delete(segment.indexName());
                disk.sync();
                chores.post(() -> chores.fail(new StoreException(
                        "Both " + segment.segment.fileName() + " and its index in " + location
                                + " are damaged. Check the disk and start the node again; it then copies what it lost from the others.",
                        damage)));
            }
        }
    }

    private final class JournalOwner implements Journal.Owner {
        @Override
        public void onSegment(Segment segment) {
            catalog.active().postponed = false;
            catalog.add(segment);
            chores.post(JournalStore.this::pokeUpkeep);
        }

        @Override
        public void onRoomChanged() {
            recycler.poke();
            announceRoom();
        }

        @Override
        public long streamBytes() {
            return streams.heapBytes();
        }
    }
}
