package dev.plait.logunit.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.logunit.internal.disk.Disk;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.EntryCodec;
import dev.plait.protocol.internal.entry.Origin;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.seam.SimulatedLoop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** A store on a simulated loop, with blocking calls for tests. */
final class Rig implements EntryStore.Listener {
    static final StoreOptions TINY =
            StoreOptions.builder().segmentBytes(4096).cacheBytes(0).build();

    /** The answer to a read: exactly one field is set. */
    static final class Answer<T> implements EntryStore.Reader<T> {
        T result;
        Long trimmedThrough;
        StoreException failure;
        int answers;

        @Override
        public void onResult(T value) {
            result = value;
            answers++;
        }

        @Override
        public void onTrimmed(long through) {
            trimmedThrough = through;
            answers++;
        }

        @Override
        public void onUnreadable(StoreException e) {
            failure = e;
            answers++;
        }
    }

    final SimulatedLoop loop;
    final JournalStore store;
    StoreException failure;
    int roomChanges;
    long epoch = 1;

    Rig(Disk disk, StoreOptions options) {
        this(disk, options, new SimulatedLoop(), null);
    }

    Rig(Disk disk, StoreOptions options, SimulatedLoop loop, StoreThreads threads) {
        this.loop = loop;
        store = JournalStore.open(
                DataDirectory.open(disk, new Random(1)),
                options,
                loop,
                threads != null ? threads : new StoreThreads(loop, loop, loop));
        store.start(this);
    }

    @Override
    public void onRoomChanged() {
        roomChanges++;
    }

    @Override
    public void onFailure(StoreException e) {
        assertThat(failure).isNull();
        failure = e;
    }

    static Part data(String stream, String text) {
        return Part.data(stream, text.getBytes(UTF_8));
    }

    Entry entry(long address, Part... parts) {
        return new Entry(address, new Origin(epoch, 7, address), 1000 + address, List.of(parts));
    }

    void await(BooleanSupplier done) {
        assertThat(loop.runUntil(done, Duration.ofSeconds(30)))
                .as("done in time; failure: %s", failure)
                .isTrue();
    }

    void idle() {
        loop.advance(Duration.ofSeconds(1));
    }

    /** Waits for room as an appender does, and says whether it came. */
    boolean makeRoom(List<Entry> entries) {
        long cost = entries.stream()
                .mapToLong(entry -> store.costOf(EntryCodec.maxBytes(entry.parts())))
                .sum();
        boolean trims = entries.stream()
                .flatMap(entry -> entry.parts().stream())
                .allMatch(part -> part.kind() == Part.Kind.TRIM);
        while (store.roomBytes(trims) < cost) {
            store.wantRoom(cost);
            if (store.fullReason() != null) {
                return false;
            }
            int before = roomChanges;
            await(() -> roomChanges > before || failure != null);
        }
        return true;
    }

    /** Appends and waits for the sync, without committing. */
    void append(Entry... entries) {
        assertThat(makeRoom(List.of(entries)))
                .as("room; %s", store.fullReason())
                .isTrue();
        boolean[] synced = {false};
        store.append(List.of(entries), () -> synced[0] = true);
        await(() -> synced[0]);
    }

    /** Appends and commits at the next address, and returns that. */
    long write(Part... parts) {
        long address = store.mark() + 1;
        append(entry(address, parts));
        store.commit(address);
        return address;
    }

    /** Writes until the store is full, and returns how many entries it took. */
    int fill(Part part) {
        int count = 0;
        for (; makeRoom(List.of(entry(store.mark() + 1, part))); count++) {
            write(part);
        }
        return count;
    }

    void sync() {
        boolean[] synced = {false};
        store.sync(() -> synced[0] = true);
        await(() -> synced[0]);
    }

    /** Commits what a restart left held, as an epoch change on one node would. */
    Rig commitHeld() {
        store.held().forEach(entry -> store.commit(entry.address()));
        return this;
    }

    <T> Answer<T> ask(Consumer<Answer<T>> read) {
        Answer<T> answer = new Answer<>();
        read.accept(answer);
        await(() -> answer.answers > 0);
        assertThat(answer.answers).isOne();
        return answer;
    }

    Answer<StreamPage> read(StreamRange range) {
        return ask(answer -> store.read(range, answer));
    }

    Answer<Entry> read(long address) {
        return ask(answer -> store.read(address, answer));
    }

    StreamBounds bounds(String stream) {
        Answer<StreamBounds> bounds = ask(answer -> store.bounds(stream, answer));
        return bounds.result;
    }

    /** All that the stream holds above its trim. */
    List<StreamEntry> entries(String stream) {
        List<StreamEntry> all = new ArrayList<>();
        long after = bounds(stream).trimmedThrough();
        for (boolean more = true; more; ) {
            Answer<StreamPage> answer = read(StreamRange.forward(stream, after, StreamRange.LATEST));
            if (answer.failure != null) {
                throw answer.failure;
            }
            all.addAll(answer.result.entries());
            after = answer.result.completeThrough();
            more = answer.result.more();
        }
        return all;
    }

    List<String> texts(String stream) {
        return entries(stream).stream()
                .map(entry -> new String(entry.payload(), UTF_8))
                .toList();
    }

    void close() {
        boolean[] closed = {false};
        store.close(() -> closed[0] = true);
        await(() -> closed[0]);
    }
}
