package dev.plait.txn.internal.engine;

import dev.plait.runtime.ConflictException;
import dev.plait.runtime.TooLargeException;
import dev.plait.txn.internal.tree.Node;
import dev.plait.txn.internal.tree.Witness;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The versions of the cells and leaves that one run has relied on: the paper's read set and node set. */
final class ReadSet implements Witness {
    static final int MAX_READS = 1 << 24;

    /** A run on an inconsistent state may loop for ever, so from here on it is checked whenever its reads double. */
    private static final int FIRST_CHECK = 1024;

    private final String database;

    // The first read has fields of its own, which spares a transaction of one key an array.
    private @Nullable Cell firstCell;
    private long firstWord;
    private Cell @Nullable [] cells;
    private long[] words;
    private int count;
    private @Nullable HashMap<Node, long[]> leaves;
    private long operations;
    private long newestWord;
    private boolean doomed;

    /** Writes over the array, which has room for at least 16. */
    ReadSet(String database, long[] space) {
        this.words = space;
        this.database = database;
    }

    long newestTid() {
        return Tids.withoutStatus(newestWord);
    }

    void add(Cell cell, long word) {
        doomed |= Tids.isUnhooked(word);
        newestWord = Math.max(newestWord, word);
        if (firstCell == null) {
            firstCell = cell;
            firstWord = word;
        } else if (cell != firstCell || word != firstWord) {
            append(cell, word);
        }
    }

    @Override
    public void saw(Node leaf, long version) {
        if (leaves == null) {
            leaves = new HashMap<>();
        }
        leaves.putIfAbsent(leaf, new long[] {version});
    }

    @Override
    public void changed(Node leaf, long before, long after, @Nullable Node splitOff) {
        long[] seen = leaves == null ? null : leaves.get(leaf);
        if (seen != null && seen[0] == before) {
            seen[0] = after;
            if (splitOff != null) {
                saw(splitOff, Node.FIRST_VERSION);
            }
        }
    }

    /** Counts one step of the body, and now and then ends a run that cannot commit any more. */
    void step() {
        if (++operations >= FIRST_CHECK && Long.bitCount(operations) == 1 && !isCurrent(null)) {
            // The lock that failed the check may go again, and then this exception must not pass for the body's own.
            doomed = true;
            throw new ConflictException(ConflictException.Reason.CHANGED, database, null);
        }
    }

    /** Phase 2 of the commit: whether all that was read is unchanged, and locked by nobody else. */
    boolean isCurrent(@Nullable WriteSet lockedHere) {
        return !doomed && cellsStand(lockedHere) && leavesStand();
    }

    private boolean cellsStand(@Nullable WriteSet lockedHere) {
        if (firstCell != null && !stands(firstCell, firstWord, lockedHere)) {
            return false;
        }
        if (cells != null) {
            for (int i = 0; i < count; i++) {
                if (!stands(cells[i], words[i], lockedHere)) {
                    return false;
                }
            }
        }
        return true;
    }

    private boolean leavesStand() {
        if (leaves != null) {
            for (Map.Entry<Node, long[]> leaf : leaves.entrySet()) {
                if (!leaf.getKey().isAt(leaf.getValue()[0])) {
                    return false;
                }
            }
        }
        return true;
    }

    private static boolean stands(Cell cell, long seen, @Nullable WriteSet lockedHere) {
        long word = cell.word();
        return word == seen || (word == (seen | Tids.LOCKED) && lockedHere != null && lockedHere.has(cell));
    }

    private void append(Cell cell, long word) {
        if (cells == null) {
            cells = new Cell[16];
        } else if (count == cells.length) {
            if (count == MAX_READS) {
                throw new TooLargeException("The transaction has read more than " + MAX_READS
                        + " rows and index entries. Read that many in a snapshot, or split the transaction.");
            }
            cells = Arrays.copyOf(cells, 4 * count);
            if (words.length < cells.length) {
                words = Arrays.copyOf(words, cells.length);
            }
        }
        cells[count] = cell;
        words[count++] = word;
    }
}
