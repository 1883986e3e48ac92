package dev.plait.runtime.internal.check;

import dev.plait.runtime.Accessor;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.TransactionalMethod;
import dev.plait.runtime.internal.check.Mistakes.Item;
import dev.plait.runtime.internal.check.Mistakes.Refused;
import dev.plait.runtime.internal.check.Mistakes.Stamps;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** More classes that must be refused, for how they are declared and what they reach. */
@SuppressWarnings("all")
final class StructuralMistakes {

    @Refused({"direct.*throws in a @Mutator.*@MutatorAccessor", "helped.*in Throwers.check.*throws", "wrapped.*throws"})
    static class Throwers {
        private int value;

        @Mutator
        void direct(int next) {
            if (next < 0) {
                throw new IllegalArgumentException();
            }
        }

        @Mutator
        void helped(int next) {
            check(next);
        }

        private void check(int next) {
            if (next < 0) {
                throw failure();
            }
        }

        private RuntimeException failure() {
            return new IllegalStateException();
        }

        @Mutator
        void wrapped(String text) {
            try {
                value = Integer.parseInt(text);
            } catch (NumberFormatException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    @Refused({
        "pay.*another Plait object through Account.deposit",
        "fee.*another Plait object through bank",
        "peek.*another Plait object through bank",
        "field.*touches the field balance",
        "logs.*touches the field log",
        "lambda.*touches the field balance",
        "helper.*in Transactional.current.*touches the field balance",
        "sibling.*touches the field balance",
        "audit.*readOnly but calls the mutator fee"
    })
    static class Transactional {
        private transient Naturals.Account bank;
        private final org.slf4j.Logger log = org.slf4j.LoggerFactory.getLogger(getClass());
        private long balance;

        @Mutator
        void pay(Naturals.Account other) {
            other.deposit(1);
        }

        @Mutator
        void fee() {
            bank.deposit(1);
        }

        @Accessor
        long peek() {
            return bank.balance();
        }

        @TransactionalMethod
        void field() {
            balance++;
        }

        @TransactionalMethod
        void lambda() {
            List.of(1).forEach(amount -> balance += amount);
        }

        @TransactionalMethod
        long helper() {
            return current();
        }

        @TransactionalMethod
        void logs() {
            log.info("x");
        }

        private long current() {
            return balance;
        }

        @TransactionalMethod
        void sibling(Transactional other) {
            other.balance = 0;
        }

        @TransactionalMethod(readOnly = true)
        void audit() {
            fee();
        }
    }

    @Refused({
        "Declarations is final.*Remove final",
        "Declarations.open is not private",
        "Declarations.socket cannot be stored.*java.net.Socket.*Codec",
        "bare.*has no annotation",
        "fixed.*is final",
        "valued.*returns a value",
        "hidden.*is private",
        "both.*several",
        "reserve.*parameter that cannot be logged.*Socket",
        "anything.*Object does not say which class",
        "setOpen.*chained setter",
        "apply.*both logged as apply\\(_\\).*name =",
        "thread.*result that cannot be handed out"
    })
    static final class Declarations {
        int open;
        private Socket socket;

        public int bare() {
            return open + 1;
        }

        @Accessor
        public final int fixed() {
            return 0;
        }

        @Mutator
        public int valued() {
            return 0;
        }

        @Mutator
        private void hidden() {}

        @Mutator
        @Accessor
        public void both() {}

        @Mutator
        public void reserve(Socket from) {}

        @Mutator
        public void anything(List<Object> things) {}

        public Declarations setOpen(int open) {
            this.open = open;
            return this;
        }

        @Mutator
        public void apply(Item item) {}

        @Mutator
        public void apply(Stamps stamps) {}

        @Accessor
        public Thread thread() {
            return null;
        }
    }

    @Refused("Inner is an inner class.*static")
    class Inner {}

    @Refused({"Raw.value cannot be stored.*TypeToken"})
    static class Raw<T> {
        private T value;
    }

    @Refused("extends java.util.ArrayList")
    static class Extends extends ArrayList<String> {}

    @Refused("Derived.length is transient and set by a constructor.*no empty constructor")
    static class Derived {
        private final String text;
        private final transient int length;
        private transient String lazy;

        Derived(String text) {
            this.text = text;
            this.length = text.length();
        }
    }

    @Refused("Point is not a plain class")
    record Point(int x) {}

    @Refused("Cannot store Views.keys: .*cannot be made again")
    static class Views {
        private final Map<String, String> map = new LinkedHashMap<>();
        private final Set<String> keys = map.keySet();
    }

    @Refused("Cannot (copy|store) Ranking.order: its comparator")
    static class Ranking {
        private final Map<String, Integer> scores = new HashMap<>();
        private final Set<String> order = new TreeSet<>(Comparator.comparing(name -> scores.get(name)));
    }
}
