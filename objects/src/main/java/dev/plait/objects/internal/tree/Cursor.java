package dev.plait.objects.internal.tree;

import dev.plait.objects.internal.Moment;
import dev.plait.objects.internal.state.Range;
import dev.plait.objects.internal.state.Scan;
import java.util.Iterator;
import java.util.NoSuchElementException;

/** Walks a range at one moment, a page at a time. Pages start small, since most walks end early. */
final class Cursor implements Iterator<Item> {
    private static final int FIRST_COUNT = 128;
    private static final int MAX_COUNT = 8192;
    private static final long FIRST_WEIGHT = 192 << 10;

    private final Tree tree;
    private final Moment moment;
    private Scan scan;
    private Tree.Stretch stretch;
    private int position;

    Cursor(Tree tree, Moment moment, Range range, boolean descending, boolean withValues) {
        this.tree = tree;
        this.moment = moment;
        this.scan = new Scan(range, descending, withValues, FIRST_COUNT, FIRST_WEIGHT);
        this.stretch = moment.read(() -> tree.scan(scan));
    }

    @Override
    public boolean hasNext() {
        while (position == stretch.items().size()) {
            Range rest = stretch.rest();
            if (rest == null) {
                return false;
            }
            // A page that the end of its leaf cut short says little about how long the walk will be.
            int growth = position < FIRST_COUNT / 2 && !stretch.isFull() ? 1 : 4;
            scan = scan.over(rest)
                    .limitedTo(
                            Math.min(growth * scan.maxCount(), MAX_COUNT),
                            Math.min(growth * scan.maxWeight(), Tree.MAX_PAGE_WEIGHT));
            stretch = moment.read(() -> tree.scan(scan));
            position = 0;
        }
        return true;
    }

    @Override
    public Item next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        return stretch.items().get(position++);
    }
}
