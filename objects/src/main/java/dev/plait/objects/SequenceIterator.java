package dev.plait.objects;

import dev.plait.objects.internal.Moment;
import dev.plait.objects.internal.Values;
import dev.plait.objects.internal.state.Sequence;
import dev.plait.runtime.Bytes;
import dev.plait.runtime.Plait;
import dev.plait.runtime.View;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.ListIterator;
import java.util.NoSuchElementException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Walks one snapshot of a list, through a window that it fetches as it goes. A change made through it shows in the list,
 * and moves it to a newer snapshot in which the positions have to be as it left them.
 */
final class SequenceIterator<E> implements ListIterator<E> {
    private static final int FIRST_COUNT = 64;
    private static final int MAX_COUNT = 4096;

    private final Plait plait;
    private final View view;
    private final Sequence state;
    private final Values<E> values;
    private final List<Bytes> window = new ArrayList<>();

    /** Null after a change, until more is fetched. */
    private @Nullable Moment moment;

    private int windowStart;
    private int count = FIRST_COUNT;
    private int size;
    private long shifts;
    private int cursor;
    private int last = -1;

    SequenceIterator(Plait plait, View view, Sequence state, Values<E> values, int index) {
        this.plait = plait;
        this.view = view;
        this.state = state;
        this.values = values;
        this.cursor = index;
        Sequence.Slice slice = read(false);
        this.size = slice.size();
        this.shifts = slice.shifts();
        Objects.checkFromToIndex(index, index, size);
        show(slice, false);
    }

    int size() {
        return size;
    }

    @Override
    public boolean hasNext() {
        return cursor < size;
    }

    @Override
    public boolean hasPrevious() {
        return cursor > 0;
    }

    @Override
    public int nextIndex() {
        return cursor;
    }

    @Override
    public int previousIndex() {
        return cursor - 1;
    }

    @Override
    public E next() {
        return values.unpack(nextStored());
    }

    Bytes nextStored() {
        Bytes stored = besideCursor(false);
        last = cursor++;
        return stored;
    }

    @Override
    public E previous() {
        Bytes stored = besideCursor(true);
        last = --cursor;
        return values.unpack(stored);
    }

    @Override
    public void remove() {
        splice(lastReturned(), 1, null);
        cursor = last;
        last = -1;
    }

    @Override
    public void set(E element) {
        splice(lastReturned(), 1, values.pack(element));
    }

    @Override
    public void add(E element) {
        splice(cursor, 0, values.pack(element));
        cursor++;
        last = -1;
    }

    private int lastReturned() {
        if (last < 0) {
            throw new IllegalStateException("Call next or previous first, and again after each add or remove.");
        }
        return last;
    }

    private void splice(int index, int removed, @Nullable Bytes added) {
        Bytes[] with = plait.transact(() -> {
            Bytes[] old = unmoved(state.slice(index, removed, false)).elements();
            Bytes[] next = added == null
                    ? new Bytes[0]
                    : new Bytes[] {values.carryOver(old.length == 0 ? null : old[0], added)};
            state.splice(index, index + removed, next);
            return next;
        });
        List<Bytes> part = window.subList(index - windowStart, index - windowStart + removed);
        part.clear();
        part.addAll(Arrays.asList(with));
        size += with.length - removed;
        shifts += with.length == removed ? 0 : 1;
        moment = null;
    }

    private Bytes besideCursor(boolean backwards) {
        int index = backwards ? cursor - 1 : cursor;
        if (index < 0 || index >= size) {
            throw new NoSuchElementException();
        } else if (index < windowStart || index >= windowStart + window.size()) {
            count = Math.min(4 * count, MAX_COUNT);
            show(unmoved(read(backwards)), backwards);
        }
        return window.get(index - windowStart);
    }

    private Sequence.Slice read(boolean backwards) {
        if (moment == null) {
            moment = Moment.now(plait, view);
        }
        return moment.read(() -> state.slice(cursor, count, backwards));
    }

    private void show(Sequence.Slice slice, boolean backwards) {
        window.clear();
        Collections.addAll(window, slice.elements());
        windowStart = backwards ? cursor - window.size() : cursor;
    }

    private Sequence.Slice unmoved(Sequence.Slice slice) {
        if (slice.shifts() != shifts || slice.size() < size) {
            throw new ConcurrentModificationException("The list's elements have moved since this iterator saw them."
                    + " Use removeIf, or make and use the iterator in one transaction.");
        }
        return slice;
    }
}
