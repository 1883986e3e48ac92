package dev.plait.runtime.internal.deploy;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.protocol.internal.entry.Limits;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.entry.Write;
import dev.plait.runtime.Deployments.Deployment;
import dev.plait.runtime.OutcomeUnknownException;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.StoreFullException;
import dev.plait.runtime.UnavailableException;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.client.Outcome;
import dev.plait.runtime.internal.life.TableStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import lombok.RequiredArgsConstructor;

/**
 * The deployments, in a {@link TableStream}. Each bundle has a stream of its own, in
 * chunks.
 *
 * <p>A change is conditional on the table not having moved since before its first chunk. So the entry that makes it can
 * also trim every bundle that it does not list, whether replaced, abandoned or still on its way.
 *
 * <pre>
 * row = name version commitMillis digest bytes count class* stream      0 is the entry's own time
 * </pre>
 */
@RequiredArgsConstructor
public final class DeploymentTable {
    public static final String STREAM = "object.deployments:";

    private static final String BUNDLE_PREFIX = "object.code:";

    private static final int CHUNK_BYTES = 1 << 20;
    private static final int MAX_TEXT_BYTES = 65_535;

    private final LogAccess log;

    /** A deployment, and where its bundle is. */
    public record Row(Deployment deployment, String stream) {}

    /** The deployments as of an address, and the entry that holds them. */
    public record Table(List<Row> rows, long entry, long through) {}

    public Table read() {
        TableStream.Rows<Row> found = stream().read(DeploymentTable::readRow);
        return new Table(found.rows(), found.entry(), found.through());
    }

    private TableStream stream() {
        return new TableStream(log, STREAM, "deployments");
    }

    /** Whether the table has changed since that one. It is cheaper than reading it. */
    public boolean isAfter(Table known) {
        return log.bounds(STREAM, log.deadline()).await().tail() > known.entry;
    }

    private static Row readRow(ByteReader in, StreamEntry entry) {
        String name = text(in);
        long version = in.varLong();
        long millis = in.varLong();
        Instant time = Instant.ofEpochMilli(millis == 0 ? entry.commitMillis() : millis);
        return new Row(
                new Deployment(
                        name, version, time, text(in), in.varLong(), List.copyOf(in.list(DeploymentTable::text))),
                text(in));
    }

    private static String text(ByteReader in) {
        return in.string(MAX_TEXT_BYTES);
    }

    private static void writeRow(ByteWriter out, Row row) {
        Deployment one = row.deployment;
        out.string(one.name()).varLong(one.version()).varLong(one.time().toEpochMilli());
        out.string(one.digest())
                .varLong(one.bytes())
                .list(one.classes(), ByteWriter::string)
                .string(row.stream);
    }

    /** Throws {@link TrimmedException} if the row has been replaced. */
    public Bundle fetch(Row row) {
        ByteWriter all = new ByteWriter((int) Math.min(row.deployment.bytes(), Bundle.MAX_BYTES));
        for (long after = 0; all.size() < Math.min(row.deployment.bytes(), 2L * Bundle.MAX_BYTES); ) {
            StreamPage page = log.read(StreamRange.forward(row.stream, after, StreamRange.LATEST), log.deadline())
                    .await();
            page.entries().forEach(chunk -> all.raw(chunk.payload(), 0, chunk.payload().length));
            after = page.completeThrough();
            if (!page.more()) {
                break;
            }
        }
        byte[] encoded = all.toArray();
        try {
            if (!Bundle.digestOf(encoded).equals(row.deployment.digest())) {
                throw new MalformedException("the wrong digest");
            }
            return Bundle.decode(encoded);
        } catch (MalformedException e) {
            throw new PlaitException(
                    "The deployment '" + row.deployment.name() + "' has " + e.getMessage()
                            + ". Remove it, and deploy it again with the server's version of Plait.",
                    e);
        }
    }

    /** Returns the stream that it has written. */
    String upload(byte[] bundle) {
        String stream = BUNDLE_PREFIX + HexFormat.of().toHexDigits(log.random().nextLong());
        try {
            for (int from = 0; from < bundle.length; from += CHUNK_BYTES) {
                append(Part.data(
                        stream, Arrays.copyOfRange(bundle, from, Math.min(bundle.length, from + CHUNK_BYTES))));
            }
        } catch (OutcomeUnknownException e) {
            throw new UnavailableException(
                    "The upload was cut short, so nothing was deployed. Check the store, and try again.");
        } catch (StoreFullException e) {
            discard(stream);
            throw e;
        }
        return stream;
    }

    void discard(String stream) {
        append(trimOf(stream));
    }

    /** Returns false if another change came first. */
    boolean replace(Table old, List<Row> rows) {
        if (old.entry > 1) {
            append(Part.trim(STREAM, old.entry - 1));
        }
        List<Write> writes = new ArrayList<>();
        for (String stream :
                log.list(BUNDLE_PREFIX, "", Limits.PAGE_NAMES, log.deadline()).await()) {
            if (rows.stream().noneMatch(row -> row.stream.equals(stream))) {
                writes.add(Write.whole(trimOf(stream)));
            }
        }
        return stream().replace(old.through, rows, DeploymentTable::writeRow, writes) instanceof Outcome.Committed;
    }

    private Part trimOf(String stream) {
        return Part.trim(stream, log.bounds(stream, log.deadline()).await().tail());
    }

    private void append(Part part) {
        var unused = log.append(Proposal.unconditional(List.of(Write.whole(part))), log.deadline())
                .await();
    }
}
