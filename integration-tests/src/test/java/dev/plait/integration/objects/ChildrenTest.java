package dev.plait.integration.objects;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.integration.objects.Fixtures.Counter;
import dev.plait.runtime.Accessor;
import dev.plait.runtime.Children;
import dev.plait.runtime.ConflictKey;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.NoSuchObjectException;
import dev.plait.runtime.ObjectInfo;
import dev.plait.runtime.Plait;
import dev.plait.runtime.Ref;
import dev.plait.runtime.TransactionalMethod;
import dev.plait.runtime.View;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ChildrenTest extends WithServer {
    static class Bank {
        private final Map<String, Ref> accounts = new TreeMap<>();

        @Accessor
        Ref ref(@ConflictKey String name) {
            return accounts.get(name);
        }

        @Mutator
        void point(@ConflictKey String name, Ref ref) {
            accounts.put(name, ref);
        }

        @TransactionalMethod
        void add(String name, long amount) {
            if (ref(name) == null) {
                point(name, Children.of(this).create(new Counter()));
            }
            Children.of(this).get(ref(name), Counter.class).add(amount);
        }

        @TransactionalMethod(readOnly = true)
        long balance(String name) {
            return ref(name) == null
                    ? 0
                    : Children.of(this).get(ref(name), Counter.class).count();
        }

        @TransactionalMethod
        void move(String from, String to, long amount) {
            add(from, -amount);
            add(to, amount);
            if (balance(from) < 0) {
                throw new IllegalStateException("overdrawn");
            }
        }
    }

    @Test
    void methodSpansChildrenAndReferencesFollowTheSnapshot() {
        Bank bank = plait.open("bank", Bank.class);
        bank.add("a", 10);
        long before = plait.address();
        bank.move("a", "b", 3);
        assertThatThrownBy(() -> bank.move("a", "c", 8)).hasMessage("overdrawn");

        Plait other = newClient();
        Bank now = other.open("bank", Bank.class);
        Bank then = other.open("bank", Bank.class, View.at(before));
        assertThat(Stream.of("a", "b", "c").map(now::balance)).containsExactly(7L, 3L, 0L);
        assertThat(Stream.of("a", "b").map(then::balance)).containsExactly(10L, 0L);
        assertThat(other.snapshotAt(before, () -> now.balance("a"))).isEqualTo(10);
        assertThat(other.list("")).extracting(ObjectInfo::name).containsExactly("bank");
        assertThatThrownBy(() -> then.add("a", 1)).hasMessageContaining("historical");
    }

    @Test
    void writersOfDifferentChildrenDoNotConflict() throws Exception {
        Bank bank = plait.open("bank", Bank.class);
        Fixtures.inParallel(4, thread -> {
            for (int i = 0; i < 30; i++) {
                bank.add("from" + thread, 1);
                bank.move("from" + thread, "to" + thread, 1);
            }
        });
        assertThat(bank.balance("to3")).isEqualTo(30);
        assertThat(plait.statistics().conflicts()).isZero();
    }

    @Test
    void renewalRefusesWritesThatFollowedTheOldReference() {
        Children mine = Children.of(plait.open("bank", Bank.class));
        Ref old = mine.create(new Counter());
        Plait other = newClient();
        Counter stale = Children.of(other.open("bank", Bank.class)).get(old, Counter.class);
        stale.add(1);
        Ref renewed = mine.renew(old);

        List<Runnable> calls = List.of(
                () -> stale.add(10),
                stale::next,
                stale::count,
                () -> other.transact(() -> stale.add(10)),
                () -> mine.renew(old));
        calls.forEach(call -> assertThatThrownBy(call::run).isInstanceOf(NoSuchObjectException.class));
        assertThat(mine.get(renewed, Counter.class).count()).isEqualTo(1);
    }

    @Test
    void deletionTakesTheWholeFamilyAndTheNameStartsAfresh() {
        Counter parent = plait.open("p", Counter.class);
        Counter child = Children.of(parent).open("c", Counter.class);
        Counter grandchild = Children.of(child).open("g", Counter.class);
        plait.open("pp", Counter.class).add(4);
        Stream.of(parent, child, grandchild).forEach(counter -> counter.add(1));

        Plait other = newClient();
        assertThat(other.delete("p")).isTrue();
        assertThat(other.delete("p")).isFalse();
        for (Counter gone : List.of(parent, child, grandchild)) {
            assertThatThrownBy(() -> gone.add(1)).isInstanceOf(NoSuchObjectException.class);
            assertThatThrownBy(gone::count).isInstanceOf(NoSuchObjectException.class);
            assertThatThrownBy(() ->
                            plait.runAsync(gone, counter -> counter.add(1)).join())
                    .hasStackTraceContaining("NoSuchObjectException");
        }
        assertThat(other.list("p")).extracting(ObjectInfo::name).containsExactly("pp");

        Bank reborn = other.open("p", Bank.class);
        assertThat(Children.of(reborn).find("c", Counter.class)).isEmpty();
        assertThat(Children.of(reborn).open("c", Counter.class).count()).isZero();
        assertThatThrownBy(() -> parent.add(1)).hasMessageContainingAll("Bank", "Counter");
        assertThat(reborn.balance("a")).isZero();
    }

    @Test
    void asynchronousWriteToADeletedObjectFailsAndReachesNoSuccessor() {
        Counter counter = plait.open("c", Counter.class);
        counter.add(1);
        Plait other = newClient();
        other.delete("c");
        Counter successor = other.open("c", Counter.class);

        assertThatThrownBy(() -> plait.runAsync(counter, c -> c.add(5)).join())
                .hasCauseInstanceOf(NoSuchObjectException.class);
        assertThat(successor.count()).isZero();
    }

    @Test
    void childMadeDuringADeletionIsNotOrphaned() {
        Plait other = newClient();
        Counter parent = other.open("p", Counter.class);
        AtomicInteger attempts = new AtomicInteger();
        plait.transact(() -> {
            plait.delete("p");
            if (attempts.getAndIncrement() == 0) {
                Fixtures.elsewhere(
                        () -> Children.of(parent).open("late", Counter.class).add(1));
            }
        });
        assertThat(attempts).hasValue(2);
        assertThat(Children.of(plait.open("p", Counter.class)).find("late", Counter.class))
                .isEmpty();
    }

    @Test
    void transactionSeesItsOwnDeletionAndCreation() {
        plait.open("c", Counter.class).add(9);
        plait.transact(() -> {
            plait.delete("c");
            assertThat(plait.find("c", Counter.class)).isEmpty();
            Counter fresh = plait.open("c", Counter.class);
            assertThat(fresh.next()).isEqualTo(1);
            Children.of(fresh).open("child", Counter.class).add(2);
        });
        Counter seen = newClient().open("c", Counter.class);
        assertThat(seen.count()).isEqualTo(1);
        assertThat(Children.of(seen).open("child", Counter.class).count()).isEqualTo(2);
    }

    @Test
    void mistakesAreNamed() {
        Children children = Children.of(plait.open("p", Counter.class));
        children.open("c", Counter.class);
        assertThatThrownBy(() -> Children.of(new Counter())).hasMessageContaining("plain object");
        assertThatThrownBy(() -> children.open("c", Bank.class)).hasMessageContainingAll("p/c", "Counter", "Bank");
        assertThatThrownBy(() -> plait.open("p\0c", Counter.class)).hasMessageContaining("NUL");
        assertThatThrownBy(() -> plait.open("q", Counter.class, View.remote()))
                .hasMessageContainingAll("plait deploy", "View.local()");
    }
}
