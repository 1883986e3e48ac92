package dev.plait.runtime.internal.check;

import dev.plait.runtime.Accessor;
import dev.plait.runtime.ConflictKey;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.MutatorAccessor;
import dev.plait.runtime.TransactionalMethod;
import dev.plait.runtime.Unchecked;
import java.time.Clock;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import lombok.AllArgsConstructor;
import lombok.Builder;
import lombok.Data;
import lombok.Getter;
import lombok.NonNull;
import lombok.With;
import lombok.extern.slf4j.Slf4j;

/** Classes as people write them. All must pass. */
@SuppressWarnings("all")
final class Naturals {
    static class Account {
        private long balance;

        @Accessor
        public long balance() {
            return balance;
        }

        @Mutator
        public void deposit(long amount) {
            balance += amount;
        }

        @MutatorAccessor
        public boolean withdraw(long amount) {
            if (amount < 0) {
                throw new IllegalArgumentException("negative: " + amount);
            }
            if (balance < amount) {
                return false;
            }
            balance -= amount;
            return true;
        }

        @TransactionalMethod
        public void transfer(Account to, long amount) {
            if (withdraw(amount)) {
                to.deposit(amount);
            }
        }
    }

    @Data
    @Slf4j
    static class User {
        @NonNull
        private String name = "";

        private boolean active;
        private double score;
        private List<String> tags = new ArrayList<>();

        @Mutator
        public void rename(@NonNull String next) {
            log.info("{} becomes {}", name, next);
            java.util.logging.Logger.getLogger("user").fine(() -> "at " + name);
            System.getLogger("user").log(System.Logger.Level.DEBUG, name);
            name = next;
        }
    }

    enum Status {
        NEW,
        PAID,
        SHIPPED
    }

    record Line(String sku, int count) {
        Line {
            if (count < 0) {
                throw new IllegalArgumentException();
            }
        }
    }

    @Getter
    @With
    @AllArgsConstructor
    @Builder(toBuilder = true)
    static class Settings {
        private String theme;
        private List<String> plugins;
    }

    @Data
    static class Order {
        private Status status = Status.NEW;
        private List<Line> lines = new ArrayList<>();

        Order copy() {
            Order copy = new Order();
            copy.status = status;
            copy.lines.addAll(lines);
            return copy;
        }
    }

    static class Shop {
        private static final Set<String> BANNED = Set.of("a", "b");
        private static final Map<String, Integer> PRICES = new HashMap<>();
        private static final Pattern SKU = Pattern.compile("\\w+");
        private static final Comparator<Line> BY_COUNT = Comparator.comparingInt(Line::count);

        static {
            PRICES.put("a", 1);
        }

        private final Map<Long, Order> orders = new LinkedHashMap<>();
        private final Map<String, Integer> stock = new HashMap<>();
        private final NavigableMap<String, List<Line>> bySku =
                new TreeMap<>(Comparator.comparing(String::length).thenComparing(Comparator.naturalOrder()));
        private final HashMap<String, String> linked = new LinkedHashMap<>();
        private final List<String> history = new ArrayList<>();
        private Set<String> flags = Set.of();
        private transient String summary;
        private int revenue;

        @Mutator
        void place(long id, List<Line> lines) {
            assert id > 0 : "id " + id;
            Order order = new Order();
            for (Line line : Objects.requireNonNull(lines)) {
                if (!BANNED.contains(line.sku()) && SKU.matcher(line.sku()).matches()) {
                    order.getLines().add(new Line(line.sku(), line.count()));
                    bySku.computeIfAbsent(line.sku(), any -> new ArrayList<>()).add(line);
                    revenue += PRICES.getOrDefault(line.sku(), 0);
                }
            }
            order.getLines().sort(BY_COUNT);
            orders.put(id, order);
            summary = null;
        }

        @Mutator
        void advance(long id) {
            Order order = orders.get(id);
            try {
                order.setStatus(
                        switch (order.getStatus()) {
                            case NEW -> Status.PAID;
                            case PAID, SHIPPED -> Status.SHIPPED;
                        });
            } finally {
                synchronized (this) {
                    history.add(String.format("%d: %s", id, order));
                }
            }
        }

        @Mutator
        void handled(String text) {
            try (java.io.StringReader reader = new java.io.StringReader(text)) {
                if (text.isEmpty()) {
                    throw new IllegalStateException();
                }
            } catch (IllegalStateException e) {
                history.add("empty");
            }
        }

        @Mutator
        void orderBlind(Map<String, Integer> more) {
            stock.putAll(more);
            stock.values().removeIf(count -> count == 0);
            stock.replaceAll((sku, count) -> count + 1);
            history.addAll(new TreeSet<>(stock.keySet()));
            history.removeAll(stock.keySet());
            more.forEach((sku, count) -> history.add(sku));
            linked.keySet().forEach(history::add);
            flags.forEach(history::add);
            history.addAll(history.stream()
                    .collect(Collectors.groupingBy(String::trim, TreeMap::new, Collectors.counting()))
                    .keySet());
            history.addAll(history.stream().collect(Collectors.toCollection(LinkedHashSet::new)));
        }

        @Mutator
        void seeded(long seed, Instant at) {
            Collections.shuffle(history, new Random(seed));
            history.add(LocalDate.now(Clock.fixed(at, ZoneOffset.UTC)).toString());
        }

        @Unchecked
        @Mutator
        void optedOut() {
            System.out.println(System.nanoTime());
        }

        @Accessor
        List<Order> sorted() {
            List<Order> copy = new ArrayList<>(orders.values());
            copy.sort(Comparator.comparing(Order::getStatus));
            copy.removeIf(order -> order.getLines().isEmpty());
            Collections.reverse(copy);
            return copy;
        }

        @Accessor
        Order edited(long id) {
            Order copy = orders.get(id).copy();
            copy.setStatus(Status.NEW);
            copy.getLines().clear();
            return copy;
        }

        @Accessor
        Map<Status, List<Order>> grouped() {
            Map<Status, List<Order>> groups = new EnumMap<>(Status.class);
            orders.values()
                    .forEach(order -> groups.computeIfAbsent(order.getStatus(), any -> new ArrayList<>())
                            .add(order));
            Map<Status, List<Order>> again = orders.values().stream().collect(Collectors.groupingBy(Order::getStatus));
            again.get(Status.NEW).clear();
            for (Map.Entry<Long, Order> entry : new TreeMap<>(orders).entrySet()) {
                entry.setValue(null);
            }
            orders.values().stream().map(Order::copy).forEach(copy -> copy.setStatus(null));
            return groups;
        }

        @Accessor
        String report() {
            if (summary == null) {
                StringBuilder text = new StringBuilder("at " + Instant.now());
                stock.forEach((sku, count) -> text.append(sku).append(count));
                summary = text.toString();
            }
            return summary;
        }

        @Accessor
        List<String> filled() {
            List<String> result = history.stream().collect(ArrayList::new, List::add, List::addAll);
            fill(result);
            String[] array = history.toArray(new String[0]);
            Arrays.sort(array);
            return result;
        }

        @Mutator
        void refill() {
            fill(history);
        }

        private void fill(List<String> target) {
            linked.values().forEach(target::add);
        }

        @Accessor
        long count(Predicate<Order> test) {
            return orders.values().stream().filter(test).count();
        }

        @Accessor
        Iterator<String> each() {
            return new Iterator<>() {
                private int next;

                @Override
                public boolean hasNext() {
                    return next < history.size();
                }

                @Override
                public String next() {
                    return history.get(next++);
                }
            };
        }
    }

    static class Keyed {
        private final Map<String, Long> counts = new HashMap<>();
        private final Map<String, Order> orders = new HashMap<>();
        private final long[] slots = new long[4];
        private long step = 1;
        private final org.slf4j.Logger log = org.slf4j.LoggerFactory.getLogger(getClass());

        @Mutator
        void add(@ConflictKey String key) {
            counts.merge(key, step, Long::sum);
        }

        @Mutator
        void slot(@ConflictKey int index) {
            slots[index]++;
            log.debug("slot {}", index);
        }

        @MutatorAccessor
        int pay(@ConflictKey String key) {
            Order order = orders.computeIfAbsent(key, any -> new Order());
            order.setStatus(Status.PAID);
            order.getLines().clear();
            return order.getLines().size();
        }

        @Accessor
        long get(@ConflictKey String key) {
            return counts.getOrDefault(key, 0L);
        }

        @Accessor
        int size() {
            return counts.size();
        }

        public void setStep(long step) {
            this.step = step;
        }
    }
}
