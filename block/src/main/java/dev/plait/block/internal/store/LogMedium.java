package dev.plait.block.internal.store;

import static java.util.Objects.requireNonNull;

import dev.plait.block.internal.device.Blocks;
import dev.plait.block.internal.device.Loop;
import dev.plait.block.internal.device.Status;
import dev.plait.runtime.Append;
import dev.plait.runtime.ConflictException;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.StoreFullException;
import dev.plait.runtime.StreamItem;
import dev.plait.runtime.TrimmedException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import lombok.extern.slf4j.Slf4j;

/**
 * A replicated family's streams in the log. Each extent is a stream, which is trimmed when it is freed and then used
 * again, because a stream's name is kept for good.
 *
 * <pre>
 * plait.volumes:FAMILY:N          location:8 blocks
 * plait.volumes:FAMILY:journal    format:1 mark:1 records
 * </pre>
 *
 * <p><b>Fencing.</b> An owner begins by appending to the journal, and each of its commits is conditional on nobody else
 * having done so since. A former owner can still append blocks, but no record will ever point at them, and it trims only what
 * it knew to be dead, and only up to its last commit, which lies before all that its successor writes.
 */
@Slf4j
public final class LogMedium implements Medium {
    private static final int EXTENT_BLOCKS = 1024;
    private static final int MAX_RUN = 16;
    private static final int PART_BYTES = 1 << 20;
    private static final byte FORMAT = 1;
    private static final byte FENCE = 0;
    private static final byte PART = 1;
    private static final byte END = 2;

    private final Plait plait;
    private final Loop loop;
    private final Executor readers;
    private final Executor committers;
    private final BooleanSupplier leased;
    private final String prefix;
    private final String journal;
    private final BitSet used = new BitSet();

    // The commit that is running owns these.
    private long unchangedSince;
    private long checkpointStart;
    private long checkpointBytes;
    private boolean hasLooseParts;
    private volatile long journalBytes;

    /**
     * Fences the former owner. It blocks.
     *
     * @param checkClaim throws unless the catalogue names this gateway as the owner
     */
    public LogMedium(
            Plait plait,
            long family,
            Loop loop,
            Executor readers,
            Executor committers,
            BooleanSupplier leased,
            Runnable checkClaim) {
        this.plait = plait;
        this.loop = loop;
        this.readers = readers;
        this.committers = committers;
        this.leased = leased;
        prefix = prefixOf(family);
        journal = prefix + "journal";
        // The condition keeps a claimant that was paused here from fencing its own successor.
        unchangedSince = plait.address();
        checkClaim.run();
        append(FENCE, Unpooled.EMPTY_BUFFER);
    }

    private static String prefixOf(long family) {
        return "plait.volumes:" + family + ":";
    }

    /** Trims all of a family that has no volumes left. */
    public static void erase(Plait plait, long family) {
        trimAllBut(plait, prefixOf(family), Set.of(), plait.address());
    }

    private static void trimAllBut(Plait plait, String prefix, Set<String> kept, long through) {
        List<String> page = plait.log().streams(prefix, "", 4096);
        while (!page.isEmpty()) {
            page.stream()
                    .filter(stream -> !kept.contains(stream))
                    .forEach(stream -> plait.log().trim(stream, through));
            page = plait.log().streams(prefix, page.get(page.size() - 1), 4096);
        }
    }

    @Override
    public int extentBlocks() {
        return EXTENT_BLOCKS;
    }

    @Override
    public int maxRun() {
        return MAX_RUN;
    }

    @Override
    public void replay(Consumer<ByteBuf> commits) {
        List<StreamItem> page;
        try {
            page = plait.log().read(journal, 0, 4096);
        } catch (TrimmedException e) {
            page = plait.log().read(journal, e.trimmedThrough(), 4096);
        }
        ByteBuf records = Unpooled.buffer();
        long bytes = 0;
        while (!page.isEmpty()) {
            for (StreamItem item : page) {
                byte[] entry = item.data();
                if (entry[0] != FORMAT) {
                    throw new PlaitException("Its journal has format " + entry[0] + ", and this Plait reads " + FORMAT
                            + ". Upgrade Plait.");
                }
                bytes += entry.length;
                records.writeBytes(entry, 2, entry.length - 2);
                if (entry[1] == END) {
                    commits.accept(records);
                }
                if (entry[1] != PART) {
                    records.clear();
                }
            }
            page = plait.log().read(journal, page.get(page.size() - 1).address(), 4096);
        }
        journalBytes = bytes;
    }

    @Override
    public void keepOnly(Set<Integer> extents) {
        extents.forEach(used::set);
        // A successor's commits may have been replayed too, and then what they freed is not this gateway's to trim.
        if (plait.log().tail(journal) != unchangedSince) {
            throw new PlaitException("Another gateway has taken it over.");
        }
        Set<String> kept = new HashSet<>(Set.of(journal));
        extents.forEach(extent -> kept.add(prefix + extent));
        trimAllBut(plait, prefix, kept, unchangedSince);
    }

    @Override
    public int allocate(boolean forCompaction) {
        int extent = used.nextClearBit(0);
        used.set(extent);
        return extent;
    }

    @Override
    public void free(int extent) {
        used.clear(extent);
        // No commit is running. A write's address would not do: it may lie after a successor's blocks in this stream.
        long through = unchangedSince;
        readers.execute(() -> trim(prefix + extent, through));
    }

    private void trim(String stream, long through) {
        try {
            plait.log().trim(stream, through);
        } catch (PlaitException e) {
            log.warn("{} could not be trimmed, and keeps its space until a later trim: {}", stream, e.getMessage());
        }
    }

    @Override
    public boolean isShort() {
        return false;
    }

    @Override
    public void setReclaiming(boolean reclaiming) {}

    @Override
    public boolean isAnyReclaiming() {
        return false;
    }

    @Override
    public boolean isOwned() {
        return leased.getAsBoolean();
    }

    @Override
    public void write(long location, ByteBuf blocks, Written done) {
        byte[] entry = new byte[Long.BYTES + blocks.readableBytes()];
        Unpooled.wrappedBuffer(entry).clear().writeLong(location).writeBytes(blocks, 0, blocks.readableBytes());
        // Even the call that does not wait blocks while too much is in flight.
        var unused = CompletableFuture.completedFuture(Append.to(streamOf(location), entry))
                .thenComposeAsync(plait.log()::appendAsync, readers)
                .whenCompleteAsync(
                        (address, failure) -> {
                            if (failure == null) {
                                done.accept(Status.OK, address);
                            } else {
                                done.accept(statusOf(failure), 0);
                            }
                        },
                        loop);
    }

    private String streamOf(long location) {
        return prefix + location / EXTENT_BLOCKS;
    }

    @Override
    public void read(long location, long address, ByteBuf blocks, Consumer<Status> done) {
        run(readers, done, () -> {
            byte[] entry = plait.log().read(address).parts().get(streamOf(location));
            long first = ByteBuffer.wrap(requireNonNull(entry, "The entry lacks the extent's stream"))
                    .getLong();
            blocks.setBytes(0, entry, Long.BYTES + (int) (location - first) * Blocks.SIZE, blocks.capacity());
        });
    }

    @Override
    public void commit(ByteBuf records, boolean opens, boolean closes, Consumer<Status> done) {
        run(committers, done, () -> {
            if (hasLooseParts) {
                append(FENCE, Unpooled.EMPTY_BUFFER);
            }
            long before = unchangedSince;
            ByteBuf rest = records.slice();
            do {
                ByteBuf part = rest.readSlice(Math.min(PART_BYTES, rest.readableBytes()));
                append(rest.isReadable() ? PART : END, part);
            } while (rest.isReadable());
            // An entry costs the log more than its bytes.
            long bytes = records.readableBytes() + 100L;
            checkpointStart = opens ? before : checkpointStart;
            checkpointBytes = (opens ? 0 : checkpointBytes) + bytes;
            journalBytes = closes ? checkpointBytes : journalBytes + bytes;
            if (closes) {
                trim(journal, checkpointStart);
            }
        });
    }

    private void append(byte mark, ByteBuf records) {
        byte[] entry = ByteBufUtil.getBytes(
                Unpooled.wrappedBuffer(Unpooled.wrappedBuffer(new byte[] {FORMAT, mark}), records.retainedSlice()));
        for (int attempt = 1; ; attempt++) {
            try {
                unchangedSince = plait.log().append(Append.to(journal, entry).ifUnchanged(journal, unchangedSince));
                hasLooseParts = mark == PART;
                return;
            } catch (ConflictException e) {
                // The sequencer also refuses for a trim, and for what it has forgotten.
                long now = plait.address();
                if (attempt == 100 || plait.log().tail(journal) > unchangedSince) {
                    throw e;
                }
                unchangedSince = now;
            }
        }
    }

    private void run(Executor executor, Consumer<Status> done, Runnable work) {
        var unused = CompletableFuture.runAsync(work, executor)
                .whenCompleteAsync(
                        (nothing, failure) -> done.accept(failure == null ? Status.OK : statusOf(failure)), loop);
    }

    private Status statusOf(Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        if (cause instanceof StoreFullException) {
            return Status.NO_SPACE;
        }
        if (cause instanceof ConflictException) {
            log.warn("Another gateway has taken over {}.", journal);
            return Status.CLOSED;
        }
        log.error("The log has failed {}: {}", journal, String.valueOf(cause));
        // A client that is cut off can turn to the next owner. One that gets an error gives up.
        return isOwned() ? Status.IO : Status.CLOSED;
    }

    @Override
    public long journalBytes() {
        return journalBytes;
    }
}
