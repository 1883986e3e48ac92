package dev.plait.runtime.internal.life;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.runtime.ConflictException;
import dev.plait.runtime.NamedSnapshots.Snapshot;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.client.Outcome;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * The named snapshots, in a {@link TableStream}. A snapshot's
 * address is that of the entry which adds it, so a trim that was decided without it lies below it.
 *
 * <pre>
 * row = name address commitMillis       0 is the entry's own
 * </pre>
 */
@RequiredArgsConstructor
public final class SnapshotTable {
    public static final String STREAM = "object.snapshots:";

    private static final int MAX_SNAPSHOTS = 1024;
    private static final int MAX_NAME_BYTES = 200;

    private final LogAccess log;

    /** The snapshots as of an address, and the entry that holds them. */
    public record Table(List<Snapshot> snapshots, long entry, long through) {
        public @Nullable Snapshot named(String name) {
            return snapshots.stream()
                    .filter(snapshot -> snapshot.name().equals(name))
                    .findAny()
                    .orElse(null);
        }

        /** No history after this may be trimmed on the strength of this table. */
        public long horizon() {
            return snapshots.isEmpty() ? through : snapshots.get(0).address();
        }
    }

    public Table read() {
        TableStream.Rows<Snapshot> found = stream().read(SnapshotTable::readSnapshot);
        return new Table(found.rows(), found.entry(), found.through());
    }

    private TableStream stream() {
        return new TableStream(log, STREAM, "snapshots");
    }

    private static Snapshot readSnapshot(ByteReader in, StreamEntry entry) {
        String name = in.string(MAX_NAME_BYTES);
        long address = in.varLong();
        long millis = in.varLong();
        return new Snapshot(
                name,
                address == 0 ? entry.address() : address,
                Instant.ofEpochMilli(address == 0 ? entry.commitMillis() : millis));
    }

    public Snapshot create(String name) {
        if (name.isEmpty()
                || ByteWriter.utf8Length(name) > MAX_NAME_BYTES
                || !UTF_8.newEncoder().canEncode(name)) {
            throw new PlaitException("A snapshot's name takes 1 to " + MAX_NAME_BYTES + " bytes of well-formed text.");
        }
        for (long deadline = log.deadline(); ; ) {
            Table table = read();
            if (table.named(name) != null) {
                throw new PlaitException(
                        "There is already a snapshot '" + name + "'. Delete it, or choose another name.");
            } else if (table.snapshots.size() >= MAX_SNAPSHOTS) {
                throw new PlaitException("There are " + MAX_SNAPSHOTS + " snapshots, which is the limit. Delete one.");
            }
            List<Snapshot> more = new ArrayList<>(table.snapshots);
            more.add(new Snapshot(name, 0, Instant.EPOCH));
            long address = replace(table, more, deadline);
            if (address != 0) {
                return new Snapshot(
                        name,
                        address,
                        Instant.ofEpochMilli(
                                log.read(address, log.deadline()).await().commitMillis()));
            }
        }
    }

    public boolean delete(String name) {
        for (long deadline = log.deadline(); ; ) {
            Table table = read();
            List<Snapshot> fewer = new ArrayList<>(table.snapshots);
            if (!fewer.remove(table.named(name))) {
                return false;
            } else if (replace(table, fewer, deadline) != 0) {
                return true;
            }
        }
    }

    /** Returns 0 if another change came first. */
    private long replace(Table old, List<Snapshot> snapshots, long deadline) {
        Outcome outcome = stream()
                .replace(
                        old.through,
                        snapshots,
                        (to, one) -> to.string(one.name())
                                .varLong(one.address())
                                .varLong(one.time().toEpochMilli()),
                        snapshots.size() < old.snapshots.size() ? List.of(Trimmer.RELEASES_SPACE) : List.of());
        if (outcome instanceof Outcome.Conflicted conflict && log.nanos() - deadline >= 0) {
            throw new ConflictException(conflict.reason(), "the list of snapshots", null);
        }
        return outcome instanceof Outcome.Committed committed ? committed.address() : 0;
    }
}
