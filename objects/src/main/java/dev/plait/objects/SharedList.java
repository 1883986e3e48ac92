package dev.plait.objects;

import static java.util.Objects.requireNonNull;

import dev.plait.objects.internal.Values;
import dev.plait.objects.internal.lease.Receiver;
import dev.plait.objects.internal.state.Sequence;
import dev.plait.runtime.Bytes;
import dev.plait.runtime.CollectionSupport;
import dev.plait.runtime.Plait;
import dev.plait.runtime.TypeToken;
import dev.plait.runtime.View;
import java.util.AbstractList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.ListIterator;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A durable {@link List} in one stream, which can also be used as a queue or a stack. Every method is atomic, and joins
 * the calling thread's transaction if it has one. No operation on one position takes time in proportion to the size.
 *
 * <p>Adding at either end and {@code clear} read nothing, and never conflict. Any read conflicts with every write.
 * Elements are stored by value, and cannot be null.
 *
 * <p>An iterator stands on one snapshot. Changing the list through it throws {@link java.util.ConcurrentModificationException} if
 * anything else has moved the elements since. A {@link #subList} is a range of positions; where others change the list
 * too, make and use it in one transaction.
 *
 * @param <E> the type of the elements
 */
public final class SharedList<E> extends AbstractList<E> {
    private final Plait plait;
    private final View view;
    private final Sequence state;
    private final Values<E> values;
    final Receiver<E> receiver;

    SharedList(Plait plait, String name, Class<? extends Sequence> kind, TypeToken<E> type, View view) {
        this.plait = plait;
        this.view = view.preferRemote();
        this.values = Values.of(plait, type);
        this.state = plait.open(name, kind, this.view);
        this.receiver = new Receiver<>(plait, state, values);
    }

    /** Returns the list with this name, creating an empty one if there is none. Its state stays in the server. */
    public static <E> SharedList<E> open(Plait plait, String name, Class<E> type) {
        return open(plait, name, type, View.remote());
    }

    public static <E> SharedList<E> open(Plait plait, String name, Class<E> type, View view) {
        return open(plait, name, TypeToken.of(type), view);
    }

    public static <E> SharedList<E> open(Plait plait, String name, TypeToken<E> type) {
        return open(plait, name, type, View.remote());
    }

    public static <E> SharedList<E> open(Plait plait, String name, TypeToken<E> type, View view) {
        return new SharedList<>(plait, name, Sequence.OfList.class, type, view);
    }

    /** This list as a queue, which adds at the end and takes from the front. */
    public SharedQueue<E> asQueue() {
        return new SharedQueue<>(this, false);
    }

    /** This list as a stack whose top is the first element, as in a {@link java.util.Deque}. */
    public SharedQueue<E> asStack() {
        return new SharedQueue<>(this, true);
    }

    @Override
    public int size() {
        return state.slice(0, 0, false).size();
    }

    @Override
    public E get(int index) {
        return values.unpack(stored(index));
    }

    @Override
    public E set(int index, E element) {
        Bytes next = values.pack(element);
        return plait.transact(() -> {
            Bytes stored = stored(index);
            E old = values.unpack(stored);
            state.splice(index, index + 1, new Bytes[] {values.carryOver(stored, next)});
            return old;
        });
    }

    @Override
    public boolean add(E element) {
        return addAll(List.of(element));
    }

    @Override
    public void add(int index, E element) {
        addAll(index, List.of(element));
    }

    /** Adds them all in one step, so they must fit in 10 MiB. */
    @Override
    public boolean addAll(Collection<? extends E> elements) {
        Bytes[] added = pack(elements);
        if (added.length > 0) {
            state.append(added);
        }
        return added.length > 0;
    }

    @Override
    public boolean addAll(int index, Collection<? extends E> elements) {
        if (index == 0) {
            return prependAll(elements);
        }
        Bytes[] added = pack(elements);
        plait.transact(() -> {
            Objects.checkFromToIndex(index, index, size());
            if (added.length > 0) {
                state.splice(index, index, added);
            }
        });
        return added.length > 0;
    }

    @Override
    public E remove(int index) {
        return plait.transact(() -> {
            E old = get(index);
            cut(index, index + 1);
            return old;
        });
    }

    @Override
    public boolean remove(Object element) {
        return plait.transact(() -> {
            int index = indexOf(element);
            if (index >= 0) {
                cut(index, index + 1);
            }
            return index >= 0;
        });
    }

    // From Java 21 on, these four replace defaults that would read the size and the element at different moments.
    public E getFirst() {
        return present(peekFirst());
    }

    public E getLast() {
        return consistently(() -> get(lastIndex()));
    }

    public E removeFirst() {
        return present(pollFirst());
    }

    public E removeLast() {
        return plait.transact(() -> remove(lastIndex()));
    }

    @Override
    public int indexOf(Object element) {
        for (ListIterator<E> all = listIterator(); all.hasNext(); ) {
            if (values.isSame(element, all.next())) {
                return all.previousIndex();
            }
        }
        return -1;
    }

    @Override
    public int lastIndexOf(Object element) {
        return consistently(() -> {
            for (ListIterator<E> all = listIterator(size()); all.hasPrevious(); ) {
                if (values.isSame(element, all.previous())) {
                    return all.nextIndex();
                }
            }
            return -1;
        });
    }

    @Override
    public boolean contains(Object element) {
        return indexOf(element) >= 0;
    }

    @Override
    public boolean containsAll(Collection<?> elements) {
        return consistently(() -> super.containsAll(elements));
    }

    @Override
    public void clear() {
        cut(0, Integer.MAX_VALUE);
    }

    @Override
    protected void removeRange(int from, int to) {
        plait.transact(() -> {
            Objects.checkFromToIndex(from, to, size());
            cut(from, to);
        });
    }

    @Override
    public boolean removeAll(Collection<?> elements) {
        return removeIf(elements::contains);
    }

    @Override
    public boolean retainAll(Collection<?> elements) {
        return removeIf(Predicate.not(elements::contains));
    }

    @Override
    public boolean removeIf(Predicate<? super E> filter) {
        requireNonNull(filter, "filter");
        return plait.transact(() -> {
            BitSet doomed = new BitSet();
            for (ListIterator<E> all = listIterator(); all.hasNext(); ) {
                doomed.set(all.nextIndex(), filter.test(all.next()));
            }
            // From the end, so that the positions still to come stay as they are.
            for (int to = doomed.length(); to > 0; ) {
                int from = doomed.previousClearBit(to - 1) + 1;
                cut(from, to);
                to = doomed.previousSetBit(from - 1) + 1;
            }
            return !doomed.isEmpty();
        });
    }

    /** Rewrites the list in one transaction, so it must fit in 10 MiB. */
    @Override
    public void replaceAll(UnaryOperator<E> function) {
        requireNonNull(function, "function");
        rewrite(all -> all.map(stored -> values.carryOver(stored, values.pack(function.apply(values.unpack(stored))))));
    }

    /** Rewrites the list in one transaction, so it must fit in 10 MiB. */
    @Override
    @SuppressWarnings("unchecked") // Without a comparator the elements must be comparable, as List says.
    public void sort(@Nullable Comparator<? super E> comparator) {
        Comparator<? super E> order = comparator != null ? comparator : (a, b) -> ((Comparable<E>) a).compareTo(b);
        rewrite(all -> all.map(stored -> Map.entry(values.unpack(stored), stored))
                .sorted(Map.Entry.comparingByKey(order))
                .map(Map.Entry::getValue));
    }

    @Override
    public Iterator<E> iterator() {
        return listIterator();
    }

    @Override
    public ListIterator<E> listIterator(int index) {
        return iteratorAt(index);
    }

    @Override
    public Spliterator<E> spliterator() {
        SequenceIterator<E> all = iteratorAt(0);
        return Spliterators.spliterator(all, all.size(), Spliterator.ORDERED | Spliterator.NONNULL);
    }

    boolean prependAll(Collection<? extends E> elements) {
        Bytes[] added = pack(elements);
        if (added.length > 0) {
            state.splice(0, 0, added);
        }
        return added.length > 0;
    }

    @Nullable
    E peekFirst() {
        Bytes[] first = state.slice(0, 1, false).elements();
        return first.length == 0 ? null : values.unpack(first[0]);
    }

    /** It looks first, or an idle consumer would fill the log. A stale view's look could miss an element. */
    @Nullable
    E pollFirst() {
        boolean empty = view.staleness().isZero() ? isEmpty() : consistently(this::isEmpty);
        CollectionSupport support = plait.collectionSupport();
        return empty ? null : support.<@Nullable E>removing(() -> support.callDecoded(state, Sequence::poll, values));
    }

    private void cut(int from, int to) {
        var unused = plait.collectionSupport().removing(() -> {
            state.splice(from, to, new Bytes[0]);
            return true;
        });
    }

    private SequenceIterator<E> iteratorAt(int index) {
        return new SequenceIterator<>(plait, view, state, values, index);
    }

    private void rewrite(UnaryOperator<Stream<Bytes>> change) {
        plait.transact(() -> {
            SequenceIterator<E> all = iteratorAt(0);
            Bytes[] next = change.apply(Stream.generate(all::nextStored).limit(all.size()))
                    .toArray(Bytes[]::new);
            state.splice(0, next.length, next);
        });
    }

    private Bytes stored(int index) {
        Sequence.Slice slice = state.slice(index, 1, false);
        Objects.checkIndex(index, slice.size());
        return slice.elements()[0];
    }

    private Bytes[] pack(Collection<? extends E> elements) {
        return elements.stream().map(values::pack).toArray(Bytes[]::new);
    }

    private <R> R consistently(Supplier<R> body) {
        return plait.snapshot(body::get);
    }

    private int lastIndex() {
        int size = size();
        return present(size == 0 ? null : size - 1);
    }

    private static <T> T present(@Nullable T found) {
        if (found == null) {
            throw new NoSuchElementException("The list is empty.");
        }
        return found;
    }
}
