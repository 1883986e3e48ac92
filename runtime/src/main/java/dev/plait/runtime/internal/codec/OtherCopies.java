package dev.plait.runtime.internal.codec;

import java.nio.ByteBuffer;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Date;
import java.util.DoubleSummaryStatistics;
import java.util.IntSummaryStatistics;
import java.util.Iterator;
import java.util.List;
import java.util.ListIterator;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.BaseStream;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Copies what is neither data of the application's nor a collection: holders, iterators, streams and comparators. */
final class OtherCopies {
    /** An iterator or stream that a method returns is read to its end, which an endless one must not turn into a hang. */
    static final int MAX_DRAINED_ITEMS = 10_000_000;

    private static final List<Class<?>> SUPPORTED = List.of(
            Optional.class,
            AtomicReference.class,
            Map.Entry.class,
            Comparator.class,
            Date.class,
            java.util.Calendar.class,
            Iterator.class,
            Iterable.class,
            BaseStream.class,
            Throwable.class,
            StringBuffer.class,
            ByteBuffer.class,
            IntSummaryStatistics.class,
            LongSummaryStatistics.class,
            DoubleSummaryStatistics.class);

    private OtherCopies() {}

    /** Whether results of this class stand a chance. */
    static boolean supports(Class<?> type) {
        return SUPPORTED.stream().anyMatch(supported -> supported.isAssignableFrom(type));
    }

    static Object copy(Object value, DeepCopy deep) {
        if (value instanceof Optional<?> optional) {
            return optional.map(deep::copy);
        } else if (value instanceof Comparator<?> comparator) {
            if (deep.exact && !deep.isStateless(comparator)) {
                throw new Fault(
                        "its comparator captures mutable data, which a copy would go on reading from the original."
                                + " Compare only the items themselves.");
            }
            return value;
        } else if (value.getClass() == AtomicReference.class) {
            return new AtomicReference<>(deep.copy(((AtomicReference<?>) value).get()));
        } else if (deep.exact) {
            throw uncopyable(value.getClass());
        } else if (value instanceof Map.Entry<?, ?> entry) {
            return value instanceof AbstractMap.SimpleEntry<?, ?>
                    ? new AbstractMap.SimpleEntry<>(deep.copy(entry.getKey()), deep.copy(entry.getValue()))
                    : new AbstractMap.SimpleImmutableEntry<>(deep.copy(entry.getKey()), deep.copy(entry.getValue()));
        } else if (value instanceof ListIterator<?> items) {
            int position = items.nextIndex();
            while (items.hasPrevious()) {
                items.previous();
            }
            return drain(items, deep).listIterator(position);
        } else if (value instanceof Iterator<?> items) {
            return drain(items, deep).iterator();
        } else if (value instanceof Iterable<?> items) {
            return drain(items.iterator(), deep);
        } else if (value instanceof BaseStream<?, ?> stream) {
            return stream(stream, deep);
        }
        return flat(value);
    }

    private static Object stream(BaseStream<?, ?> stream, DeepCopy deep) {
        try (stream) {
            Stream<@Nullable Object> items = drain(stream.iterator(), deep).stream();
            if (stream instanceof IntStream) {
                return items.mapToInt(Integer.class::cast);
            } else if (stream instanceof LongStream) {
                return items.mapToLong(Long.class::cast);
            }
            return stream instanceof DoubleStream ? items.mapToDouble(Double.class::cast) : items;
        }
    }

    @SuppressWarnings({"JdkObsolete", "JavaUtilDate"}) // Applications return them.
    private static Object flat(Object value) {
        if (value instanceof Throwable) {
            return value;
        } else if (value instanceof StringBuffer text) {
            return new StringBuffer(text);
        } else if (value instanceof ByteBuffer buffer) {
            ByteBuffer copy = ByteBuffer.allocate(buffer.limit()).order(buffer.order());
            return copy.put(buffer.duplicate().rewind()).position(buffer.position());
        } else if (value instanceof IntSummaryStatistics figures) {
            return new IntSummaryStatistics(figures.getCount(), figures.getMin(), figures.getMax(), figures.getSum());
        } else if (value instanceof LongSummaryStatistics figures) {
            return new LongSummaryStatistics(figures.getCount(), figures.getMin(), figures.getMax(), figures.getSum());
        } else if (value instanceof DoubleSummaryStatistics figures) {
            DoubleSummaryStatistics copy = new DoubleSummaryStatistics();
            copy.combine(figures);
            return copy;
        } else if (value instanceof Date date) {
            return date.clone();
        } else if (value instanceof java.util.Calendar calendar) {
            return calendar.clone();
        }
        throw uncopyable(value.getClass());
    }

    private static List<@Nullable Object> drain(Iterator<?> source, DeepCopy deep) {
        List<@Nullable Object> items = new ArrayList<>();
        while (source.hasNext()) {
            if (items.size() == MAX_DRAINED_ITEMS) {
                throw new Fault("it has more than " + MAX_DRAINED_ITEMS + " items. Return a part at a time.");
            }
            items.add(deep.copy(source.next()));
        }
        return Collections.unmodifiableList(items);
    }

    static Fault uncopyable(Class<?> type) {
        return new Fault(
                "a " + (type.isHidden() ? "lambda" : type.getName()) + " cannot be copied, and sharing it would expose"
                        + " the object's state. Use plain data, or register a Codec.");
    }
}
