package dev.plait.integration.collections;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.testing.ConcurrentMapTestSuiteBuilder;
import com.google.common.collect.testing.ConcurrentNavigableMapTestSuiteBuilder;
import com.google.common.collect.testing.ListTestSuiteBuilder;
import com.google.common.collect.testing.QueueTestSuiteBuilder;
import com.google.common.collect.testing.SetTestSuiteBuilder;
import com.google.common.collect.testing.TestStringListGenerator;
import com.google.common.collect.testing.TestStringMapGenerator;
import com.google.common.collect.testing.TestStringQueueGenerator;
import com.google.common.collect.testing.TestStringSetGenerator;
import com.google.common.collect.testing.TestStringSortedMapGenerator;
import com.google.common.collect.testing.features.CollectionFeature;
import com.google.common.collect.testing.features.CollectionSize;
import com.google.common.collect.testing.features.ListFeature;
import com.google.common.collect.testing.features.MapFeature;
import dev.plait.objects.SharedList;
import dev.plait.objects.SharedMap;
import dev.plait.objects.SharedQueue;
import dev.plait.objects.SharedSet;
import dev.plait.objects.SharedSortedMap;
import dev.plait.objects.internal.tree.Tuning;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import junit.framework.TestCase;
import junit.framework.TestSuite;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Guava's generated suites, with one entry to a leaf. They have tens of thousands of cases, so a run takes a fixed sample
 * of the larger ones, another for each kind of store. {@code -Dplait.contracts=N} takes up to N cases of each suite.
 */
class ContractsTest {
    private static final int SAMPLE = Integer.getInteger("plait.contracts", 150);
    private static final Tuning ONE_ENTRY_TO_A_LEAF = new Tuning(300, 3);

    /** Each case of these tries every sequence of five steps on a new collection, which makes it a thousand cases. */
    private static final Pattern EXHAUSTIVE =
            Pattern.compile("testListIterator_fullyModifiable|testIterator_.*Order.*");

    @TempDir
    Path directory;

    /** Guava makes a few collections while it builds a suite. */
    private final Store forBuilding = Store.embedded(ONE_ENTRY_TO_A_LEAF);

    private Store store = forBuilding;
    private int names;

    @AfterEach
    void stop() {
        forBuilding.close();
    }

    @TestFactory
    Stream<DynamicTest> map() {
        return run(ConcurrentMapTestSuiteBuilder.using(new TestStringMapGenerator() {
                    @Override
                    protected Map<String, String> create(Map.Entry<String, String>[] entries) {
                        return filled(
                                SharedMap.open(store.plait, name(), String.class, String.class, store.view), entries);
                    }

                    @Override
                    public Iterable<Map.Entry<String, String>> order(List<Map.Entry<String, String>> entries) {
                        return entries.stream()
                                .sorted(Map.Entry.comparingByKey())
                                .toList();
                    }
                })
                .named("SharedMap")
                .withFeatures(
                        MapFeature.GENERAL_PURPOSE,
                        CollectionFeature.SUPPORTS_ITERATOR_REMOVE,
                        CollectionFeature.KNOWN_ORDER,
                        CollectionSize.ANY)
                .createTestSuite());
    }

    @TestFactory
    Stream<DynamicTest> sortedMap() {
        return run(ConcurrentNavigableMapTestSuiteBuilder.using(new TestStringSortedMapGenerator() {
                    @Override
                    protected SortedMap<String, String> create(Map.Entry<String, String>[] entries) {
                        return filled(
                                SharedSortedMap.open(store.plait, name(), String.class, String.class, store.view),
                                entries);
                    }
                })
                .named("SharedSortedMap")
                .withFeatures(
                        MapFeature.GENERAL_PURPOSE,
                        CollectionFeature.SUPPORTS_ITERATOR_REMOVE,
                        CollectionFeature.KNOWN_ORDER,
                        CollectionSize.ANY)
                .createTestSuite());
    }

    @TestFactory
    Stream<DynamicTest> set() {
        return run(SetTestSuiteBuilder.using(new TestStringSetGenerator() {
                    @Override
                    protected Set<String> create(String[] elements) {
                        return filled(SharedSet.open(store.plait, name(), String.class, store.view), elements);
                    }

                    @Override
                    public List<String> order(List<String> elements) {
                        return elements.stream().sorted().toList();
                    }
                })
                .named("SharedSet")
                .withFeatures(CollectionFeature.GENERAL_PURPOSE, CollectionFeature.KNOWN_ORDER, CollectionSize.ANY)
                .createTestSuite());
    }

    @TestFactory
    Stream<DynamicTest> list() {
        return run(ListTestSuiteBuilder.using(new TestStringListGenerator() {
                    @Override
                    protected List<String> create(String[] elements) {
                        return filled(SharedList.open(store.plait, name(), String.class, store.view), elements);
                    }
                })
                .named("SharedList")
                .withFeatures(ListFeature.GENERAL_PURPOSE, CollectionSize.ANY)
                .createTestSuite());
    }

    @TestFactory
    Stream<DynamicTest> queue() {
        return run(QueueTestSuiteBuilder.using(new TestStringQueueGenerator() {
                    @Override
                    protected Queue<String> create(String[] elements) {
                        return filled(SharedQueue.open(store.plait, name(), String.class, store.view), elements);
                    }
                })
                .named("SharedQueue")
                .withFeatures(CollectionFeature.GENERAL_PURPOSE, CollectionFeature.KNOWN_ORDER, CollectionSize.ANY)
                .createTestSuite());
    }

    private String name() {
        return "c" + names++;
    }

    private static <M extends Map<String, String>> M filled(M map, Map.Entry<String, String>[] entries) {
        Map<String, String> all = new HashMap<>();
        Stream.of(entries).forEach(entry -> all.put(entry.getKey(), entry.getValue()));
        map.putAll(all);
        return map;
    }

    private static <C extends Collection<String>> C filled(C collection, String[] elements) {
        collection.addAll(Arrays.asList(elements));
        return collection;
    }

    private Stream<DynamicTest> run(TestSuite suite) {
        List<TestCase> cases = casesOf(suite).toList();
        return Stream.of(Store.Kind.values())
                .map(kind ->
                        DynamicTest.dynamicTest(suite.getName() + " " + kind, () -> run(sampleOf(cases, kind), kind)));
    }

    private static List<TestCase> sampleOf(List<TestCase> cases, Store.Kind kind) {
        List<TestCase> shuffled = new ArrayList<>(cases);
        Collections.shuffle(shuffled, new Random(kind.name().hashCode()));
        if (SAMPLE < cases.size() || !System.getProperties().containsKey("plait.contracts")) {
            shuffled.removeIf(test -> EXHAUSTIVE.matcher(test.getName()).lookingAt()
                    && !test.getName().contains("size: one"));
        }
        return shuffled.subList(0, Math.min(SAMPLE, shuffled.size()));
    }

    private void run(List<TestCase> cases, Store.Kind kind) {
        assertThat(cases).isNotEmpty();
        List<AssertionError> failures = new ArrayList<>();
        // A store for every so many cases, since each leaves its collections behind.
        for (int from = 0; from < cases.size(); from += 1000) {
            try (Store fresh = new Store(kind, directory.resolve(kind + "-" + from), ONE_ENTRY_TO_A_LEAF)) {
                store = fresh;
                for (TestCase test : cases.subList(from, Math.min(from + 1000, cases.size()))) {
                    try {
                        test.runBare();
                    } catch (Throwable e) {
                        failures.add(new AssertionError(test.getName() + ": " + e, e));
                    }
                }
            }
        }
        if (!failures.isEmpty()) {
            AssertionError all = new AssertionError(failures.size() + " of " + cases.size() + " cases failed, first "
                    + failures.get(0).getMessage());
            failures.stream().limit(20).forEach(all::addSuppressed);
            throw all;
        }
    }

    private static Stream<TestCase> casesOf(junit.framework.Test test) {
        return test instanceof TestSuite suite
                ? Collections.list(suite.tests()).stream().flatMap(ContractsTest::casesOf)
                : Stream.of((TestCase) test);
    }
}
