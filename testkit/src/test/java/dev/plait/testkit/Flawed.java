package dev.plait.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.runtime.Accessor;
import dev.plait.runtime.CallContext;
import dev.plait.runtime.Codec;
import dev.plait.runtime.ConflictKey;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.MutatorAccessor;
import dev.plait.runtime.Unchecked;
import java.util.ArrayList;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;

/** Classes that {@code open} accepts, each with one fault. */
@SuppressWarnings("all")
final class Flawed {
    private Flawed() {}

    static class Clocked {
        private long at;

        @Unchecked
        @Mutator
        void touch() {
            at = System.currentTimeMillis();
        }
    }

    static class Dice {
        private int rolls;

        @Unchecked
        @MutatorAccessor
        UUID roll() {
            rolls++;
            return UUID.randomUUID();
        }
    }

    /** Its two answers differ only in their milliseconds. */
    static class Stamper {
        private int stamps;

        @Unchecked
        @MutatorAccessor
        Date stamp() {
            stamps++;
            return new Date(System.currentTimeMillis() % 1000);
        }
    }

    static class ReplayAware {
        private int count;

        @Mutator
        void add() {
            count += CallContext.isReplay() ? 2 : 1;
        }
    }

    static class TrustsItsCache {
        private int count;
        private transient boolean seen;

        @Accessor
        int count() {
            seen = true;
            return count;
        }

        @Mutator
        void add() {
            count += seen ? 2 : 1;
        }
    }

    static class Lowering {
        private String name = "";

        @Mutator
        @SuppressWarnings("StringCaseLocaleUsage")
        void rename(String to) {
            name = to.toLowerCase();
        }
    }

    static class CountsReads {
        private int reads;

        @Unchecked
        @Accessor
        int read() {
            return ++reads;
        }

        @Mutator
        void bump() {
            reads += 10;
        }
    }

    static class Asserting {
        private int level;

        @Mutator
        void add(int amount) {
            level += amount;
            assert level >= 0;
        }
    }

    static class ForgetsItsIds {
        private final List<Integer> ids = new ArrayList<>();
        private transient int next;

        @Mutator
        void add() {
            ids.add(next++);
        }
    }

    static class StaleCache {
        private int count;
        private transient Integer doubled;

        @Mutator
        void add() {
            count++;
        }

        @Accessor
        int doubled() {
            if (doubled == null) {
                doubled = 2 * count;
            }
            return doubled;
        }
    }

    static class KeepsAView {
        private List<String> recent = new ArrayList<>();

        @Mutator
        void add(String line) {
            recent.add(line);
            if (recent.size() > 2) {
                recent = recent.subList(1, 3);
            }
        }
    }

    record Money(long cents) {}

    /** Keeps whole euros. */
    static final class RoundingCodec implements Codec<Money> {
        @Override
        public byte[] encode(Money money) {
            return Long.toString(money.cents / 100).getBytes(UTF_8);
        }

        @Override
        public Money decode(byte[] bytes) {
            return new Money(100 * Long.parseLong(new String(bytes, UTF_8)));
        }
    }

    static class Till {
        private Money total = new Money(0);

        @Mutator
        void add(int cents) {
            total = new Money(total.cents + cents);
        }

        @Accessor
        Money total() {
            return total;
        }
    }

    static class ShallowFork {
        private List<String> items = new ArrayList<>();

        @Mutator
        void add(String item) {
            items.add(item);
        }

        ShallowFork fork() {
            ShallowFork fork = new ShallowFork();
            fork.items = items;
            return fork;
        }
    }

    static class ForgetfulFork {
        private int count;

        @Mutator
        void add() {
            count++;
        }

        ForgetfulFork fork() {
            return new ForgetfulFork();
        }
    }

    abstract static class Shelves {
        private final Map<String, Integer> stock = new LinkedHashMap<>();

        @Mutator
        void add(@ConflictKey String item, int amount) {
            stock.merge(item, amount, Integer::sum);
        }

        @Accessor
        int count(@ConflictKey String item) {
            return stock.getOrDefault(item, 0);
        }
    }

    static class ReadsAnotherKey extends Shelves {
        @Accessor
        boolean differs(@ConflictKey String item, String other) {
            return count(item) != count(other);
        }
    }

    static class WritesAnotherKey extends Shelves {
        @Mutator
        void move(@ConflictKey String from, String to) {
            add(from, -1);
            add(to, 1);
        }
    }

    static class CopiesAnotherKey extends Shelves {
        @Mutator
        void match(@ConflictKey String item, String other) {
            add(item, count(other));
        }
    }

    static class FoldsItsKeys {
        private final Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

        @MutatorAccessor
        boolean claim(@ConflictKey String name) {
            return names.add(name);
        }
    }

    static class Vault {
        private int opened;

        @MutatorAccessor
        boolean open(String password) {
            opened += password.equals("sesame") ? 1 : 0;
            return opened > 0;
        }
    }
}
