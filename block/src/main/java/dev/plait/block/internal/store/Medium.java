package dev.plait.block.internal.store;

import dev.plait.block.internal.device.Status;
import io.netty.buffer.ByteBuf;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Where one family keeps its blocks and its journal: a device or the log. Space is an array of extents of equal size.
 * After {@link #keepOnly} it belongs to the family's loop. Callbacks come there, and never within the call.
 */
public interface Medium {
    int extentBlocks();

    /** The most blocks in one read or write. None crosses an extent's end. */
    int maxRun();

    /** Gives the records of each commit, from the start of a whole checkpoint on. It blocks. */
    void replay(Consumer<ByteBuf> commits);

    /** Says, after the replay, which extents have data. It blocks. */
    void keepOnly(Set<Integer> extents);

    /** Returns a free extent, or -1. Compaction may take some that writers may not. */
    int allocate(boolean forCompaction);

    void free(int extent);

    /** Whether space is so scarce that even well-filled extents are worth compacting. */
    boolean isShort();

    /** Tells the families that share the space whether this one has some that it can still give back. */
    void setReclaiming(boolean reclaiming);

    boolean isAnyReclaiming();

    /** Whether nobody else can be serving the family. */
    boolean isOwned();

    void write(long location, ByteBuf blocks, Written done);

    /** The blocks were written by calls that all gave this address. */
    void read(long location, long address, ByteBuf blocks, Consumer<Status> done);

    /**
     * Makes all writes that have ended durable, and then the records, all or none. One runs at a time. After {@link
     * Status#NO_SPACE} it is as if it had not been tried; any other failure is final.
     *
     * @param opens whether a checkpoint begins with these records
     * @param closes whether it ends with them, so that all before it can go
     */
    void commit(ByteBuf records, boolean opens, boolean closes, Consumer<Status> done);

    /** The space that the journal takes. */
    long journalBytes();

    /** Hears how a write has ended. */
    interface Written {
        void accept(Status status, long address);
    }
}
