package dev.plait.runtime.internal.check;

import dev.plait.runtime.Accessor;
import dev.plait.runtime.ConflictKey;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.MutatorAccessor;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Classes that must be refused. Each problem must match one of the patterns, and each pattern a problem. */
@SuppressWarnings("all")
final class Mistakes {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Refused {
        String[] value();
    }

    @Refused({
        "millis.*clock through System.currentTimeMillis.*CallContext.now",
        "today.*LocalDate.now",
        "reference.*Instant.now",
        "zone.*ZoneId.systemDefault",
        "date.*new Date",
        "helper.*, in Stamps.next.*System.nanoTime",
        "supplied.*Instant.now",
        "sinceStart.*Clocks.START, whose initializer reads the clock",
        "anonymous.*System.nanoTime"
    })
    static class Clocks {
        private static final long START = System.currentTimeMillis() / 1000;
        private final transient Supplier<Instant> clock = Instant::now;
        private long time;
        private String text;

        @Mutator
        void millis() {
            time = System.currentTimeMillis();
        }

        @Mutator
        void today() {
            text = LocalDate.now(ZoneOffset.UTC).toString();
        }

        @Mutator
        void reference() {
            text = Optional.<Instant>empty().orElseGet(Instant::now).toString();
        }

        @Mutator
        void zone() {
            text = ZoneId.systemDefault().getId();
        }

        @Mutator
        void date() {
            time = new Date().getTime();
        }

        @MutatorAccessor
        long helper() {
            return time = Stamps.next();
        }

        @Mutator
        void supplied() {
            text = clock.get().toString();
        }

        @Mutator
        void sinceStart(long now) {
            time = now - START;
        }

        @Mutator
        void anonymous() {
            time = Optional.<Long>empty().orElseGet(new Supplier<Long>() {
                @Override
                public Long get() {
                    return System.nanoTime();
                }
            });
        }
    }

    static class Stamps {
        static long next() {
            return System.nanoTime();
        }
    }

    @Refused({
        "uuid.*UUID.randomUUID.*CallContext.random",
        "math.*Math.random",
        "unseeded.*new Random",
        "kept.*generator in Chance.RANDOM",
        "shuffle.*Collections.shuffle",
        "identity.*identityHashCode",
        "enumHash.*identity hash code of TimeUnit",
        "<init>.*UUID.randomUUID.*empty constructor"
    })
    static class Chance {
        private static final Random RANDOM = new Random(1);
        private final List<Integer> deck = new ArrayList<>();
        private UUID id = UUID.randomUUID();
        private double value;

        @Mutator
        void uuid() {
            id = UUID.randomUUID();
        }

        @Mutator
        void math() {
            value = Math.random();
        }

        @Mutator
        void unseeded() {
            value = new Random().nextInt();
        }

        @Mutator
        void kept() {
            value = RANDOM.nextInt();
        }

        @Mutator
        void shuffle() {
            Collections.shuffle(deck);
        }

        @Mutator
        void identity() {
            value = System.identityHashCode(deck);
        }

        @Mutator
        void enumHash(TimeUnit unit) {
            value = unit.hashCode();
        }
    }

    @Refused({
        "print.*I/O through System.out.*logger",
        "file.*Files.writeString",
        "env.*System.getenv",
        "thread.*threads",
        "parallel.*parallelStream",
        "counter.*mutable static Outside.count",
        "list.*changes the mutable static Outside.SEEN",
        "ids.*mutable static Outside.IDS"
    })
    static class Outside {
        private static final List<String> SEEN = new ArrayList<>();
        private static final AtomicLong IDS = new AtomicLong();
        private static int count;
        private final List<String> names = new ArrayList<>();

        @Mutator
        void print() {
            System.out.println("x");
        }

        @Mutator
        void file() throws IOException {
            Files.writeString(Path.of("x"), "x");
        }

        @Mutator
        void env() {
            names.add(System.getenv("X"));
        }

        @Mutator
        void thread() {
            new Thread(names::clear).start();
        }

        @Mutator
        void parallel() {
            names.parallelStream().forEach(names::remove);
        }

        @Mutator
        void counter() {
            names.add("" + count);
        }

        @Mutator
        void list(String name) {
            SEEN.add(name);
        }

        @Mutator
        void ids() {
            names.add("" + IDS.incrementAndGet());
        }
    }

    @Refused({
        "loop.*iterates counts in hash order.*LinkedHashMap", "lambda.*iterates counts", "copy.*iterates tags",
                "nested.*iterates groups",
        "constant.*iterates Hashes.KINDS", "local.*iterates a collection", "grouped.*iterates a collection",
                "late.*iterates later",
        "declared.*iterates given"
    })
    static class Hashes {
        private static final Set<String> KINDS = Set.of("a", "b");
        private final Map<String, Integer> counts = new HashMap<>();
        private final Set<String> tags = new HashSet<>();
        private final Map<String, Set<String>> groups = new TreeMap<>();
        private final List<String> out = new ArrayList<>();
        private Set<String> later;
        private HashSet<String> given;

        @Mutator
        void loop() {
            for (Map.Entry<String, Integer> entry : counts.entrySet()) {
                out.add(entry.getKey());
            }
        }

        @Mutator
        void lambda() {
            counts.forEach((key, count) -> out.add(key));
        }

        @Mutator
        void copy() {
            out.addAll(tags);
        }

        @Mutator
        void nested(String key) {
            out.add(groups.get(key).iterator().next());
        }

        @Mutator
        void put(String key) {
            groups.computeIfAbsent(key, any -> new HashSet<>()).add(key);
        }

        @Mutator
        void constant() {
            for (String kind : KINDS) {
                out.add(kind);
            }
        }

        @Mutator
        void local() {
            Map.of("a", 1, "b", 2).keySet().forEach(out::add);
        }

        @Mutator
        void grouped() {
            out.addAll(out.stream().collect(Collectors.groupingBy(String::trim)).keySet());
        }

        @Mutator
        void late() {
            later.stream().findFirst().ifPresent(out::add);
        }

        @Mutator
        void reset() {
            later = new HashSet<>();
        }

        @Mutator
        void declared() {
            out.addAll(given);
        }
    }

    static class Item {
        int count;

        void bump() {
            count++;
        }
    }

    @Refused({
        "assign.*changes reads in an accessor.*@MutatorAccessor",
        "direct.*changes items",
        "alias.*changes items",
        "helper.*in Writers.drop.*changes items",
        "element.*in Item.bump.*changes items",
        "streamed.*changes items",
        "shallow.*changes items",
        "sorted.*changes names",
        "lazy.*changes byName",
        "entry.*changes byName",
        "iterator.*changes names",
        "array.*changes slots",
        "atomic.*changes total",
        "recent.*changes lru",
        "reference.*changes names"
    })
    static class Writers {
        private final List<Item> items = new ArrayList<>();
        private final List<String> names = new ArrayList<>();
        private final Map<String, Item> byName = new LinkedHashMap<>();
        private final Map<String, String> lru = new LinkedHashMap<>(16, 0.75f, true);
        private final int[] slots = new int[2];
        private final AtomicLong total = new AtomicLong();
        private int reads;

        @Accessor
        int assign() {
            return reads++;
        }

        @Accessor
        void direct() {
            items.add(new Item());
        }

        @Accessor
        void alias(boolean own) {
            List<Item> list = own ? items : new ArrayList<>();
            list.clear();
        }

        @Accessor
        void helper() {
            drop(items);
        }

        private static void drop(List<Item> list) {
            list.remove(0);
        }

        @Accessor
        void element() {
            items.get(0).bump();
        }

        @Accessor
        void streamed() {
            items.stream().filter(item -> item.count > 0).forEach(Item::bump);
        }

        @Accessor
        void shallow() {
            for (Item item : new ArrayList<>(items)) {
                item.count = 0;
            }
        }

        @Accessor
        void sorted() {
            Collections.sort(names);
        }

        @Accessor
        Item lazy(String name) {
            return byName.computeIfAbsent(name, any -> new Item());
        }

        @Accessor
        void entry() {
            for (Map.Entry<String, Item> entry : byName.entrySet()) {
                entry.setValue(null);
            }
        }

        @Accessor
        void iterator() {
            Iterator<String> each = names.iterator();
            each.next();
            each.remove();
        }

        @Accessor
        void array() {
            slots[0]++;
        }

        @Accessor
        long atomic() {
            return total.incrementAndGet();
        }

        @Accessor
        String recent(String key) {
            return lru.get(key);
        }

        @Accessor
        void reference(List<String> more) {
            more.forEach(names::add);
        }
    }

    @Refused({
        "add.*@ConflictKey but assigns total",
        "share.*reads all of total",
        "rank.*reads all of counts",
        "odd.*unsuitable @ConflictKey"
    })
    static class Keyed {
        private final Map<String, Long> counts = new HashMap<>();
        private long total;

        @Mutator
        void add(@ConflictKey String key) {
            counts.merge(key, 1L, Long::sum);
            total++;
        }

        @Accessor
        long share(@ConflictKey String key) {
            return counts.get(key) / total;
        }

        @Accessor
        long rank(@ConflictKey String key) {
            return counts.size();
        }

        @Accessor
        void odd(@ConflictKey Item key) {}
    }
}
