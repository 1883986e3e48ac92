package dev.plait.objects;

import static java.util.Objects.requireNonNull;

import dev.plait.objects.internal.lease.Claimant;
import dev.plait.objects.internal.state.Sequence;
import dev.plait.runtime.Plait;
import dev.plait.runtime.TypeToken;
import dev.plait.runtime.View;
import java.time.Duration;
import java.util.AbstractQueue;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Spliterator;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A durable {@link java.util.Queue} without a bound. Each element is taken by exactly one {@link #poll}, on whichever client.
 * Offers read nothing, so they never conflict. It is stored as a {@link SharedList} is, and follows its rules.
 *
 * @param <E> the type of the elements, which cannot be null
 */
public final class SharedQueue<E> extends AbstractQueue<E> {
    private final SharedList<E> list;

    /** Whether new elements go to the front, as on a stack. */
    private final boolean lastInFirstOut;

    SharedQueue(SharedList<E> list, boolean lastInFirstOut) {
        this.list = list;
        this.lastInFirstOut = lastInFirstOut;
    }

    /** Returns the queue with this name, creating an empty one if there is none. Its state stays in the server. */
    public static <E> SharedQueue<E> open(Plait plait, String name, Class<E> type) {
        return open(plait, name, type, View.remote());
    }

    public static <E> SharedQueue<E> open(Plait plait, String name, Class<E> type, View view) {
        return open(plait, name, TypeToken.of(type), view);
    }

    public static <E> SharedQueue<E> open(Plait plait, String name, TypeToken<E> type) {
        return open(plait, name, type, View.remote());
    }

    public static <E> SharedQueue<E> open(Plait plait, String name, TypeToken<E> type, View view) {
        return new SharedQueue<>(new SharedList<>(plait, name, Sequence.OfQueue.class, type, view), false);
    }

    @Override
    public boolean offer(E element) {
        return addAll(List.of(element));
    }

    /** Adds them all in one step, so they must fit in 10 MiB. */
    @Override
    public boolean addAll(Collection<? extends E> elements) {
        if (!lastInFirstOut) {
            return list.addAll(elements);
        }
        List<E> reversed = new ArrayList<>(elements);
        Collections.reverse(reversed);
        return list.prependAll(reversed);
    }

    /** Outside a transaction it never conflicts. It does not wait for an element, and writes nothing if there is none. */
    @Override
    public @Nullable E poll() {
        return list.pollFirst();
    }

    /** Waits for an element. It is gone from the queue even if this process dies the next moment; see {@link #receive}. */
    public E take() throws InterruptedException {
        return requireNonNull(list.receiver.take(Long.MAX_VALUE));
    }

    /** Like {@link #take}, but returns null if the time runs out. */
    public @Nullable E poll(long timeout, TimeUnit unit) throws InterruptedException {
        return list.receiver.take(unit.toNanos(timeout));
    }

    /** Waits for an element, which stays this client's only until it is closed or a lease of 10 seconds ends. */
    public Delivery<E> receive() throws InterruptedException {
        return requireNonNull(list.receiver.receive(Long.MAX_VALUE, Claimant.DEFAULT_TTL));
    }

    /** Empty if the time runs out. */
    public Optional<Delivery<E>> receive(Duration timeout) throws InterruptedException {
        return receive(timeout, Claimant.DEFAULT_TTL);
    }

    /** The time to live is how long the element is out if this client dies; see {@link Lease#grant}. */
    public Optional<Delivery<E>> receive(Duration timeout, Duration ttl) throws InterruptedException {
        return Optional.ofNullable(list.receiver.receive(TimeUnit.NANOSECONDS.convert(timeout), ttl));
    }

    @Override
    public @Nullable E peek() {
        return list.peekFirst();
    }

    @Override
    public boolean containsAll(Collection<?> elements) {
        return list.containsAll(elements);
    }

    @Override
    public Iterator<E> iterator() {
        return list.iterator();
    }

    @Override
    public Spliterator<E> spliterator() {
        return list.spliterator();
    }

    @Override
    public int size() {
        return list.size();
    }

    @Override
    public boolean isEmpty() {
        return list.isEmpty();
    }

    @Override
    public boolean contains(Object element) {
        return list.contains(element);
    }

    @Override
    public boolean remove(Object element) {
        return list.remove(element);
    }

    @Override
    public boolean removeAll(Collection<?> elements) {
        return list.removeAll(elements);
    }

    @Override
    public boolean retainAll(Collection<?> elements) {
        return list.retainAll(elements);
    }

    @Override
    public boolean removeIf(Predicate<? super E> filter) {
        return list.removeIf(filter);
    }

    @Override
    public void clear() {
        list.clear();
    }
}
