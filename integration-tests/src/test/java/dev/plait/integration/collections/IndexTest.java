package dev.plait.integration.collections;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.objects.SharedIndex;
import dev.plait.objects.SharedMap;
import dev.plait.runtime.ConflictException;
import dev.plait.runtime.Plait;
import dev.plait.runtime.Transaction;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class IndexTest {
    record User(String city, int age) {}

    @TempDir
    Path directory;

    private Store store = Store.embedded(Store.SMALL);

    @AfterEach
    void stop() {
        store.close();
    }

    private SharedMap<Integer, User> users(Plait plait) {
        return SharedMap.open(plait, "users", Integer.class, User.class, store.view);
    }

    private SharedMap<Integer, User> thirtyUsers() {
        SharedMap<Integer, User> users = users(store.plait);
        IntStream.range(0, 30).forEach(i -> users.set(i, new User("c" + i % 3, i)));
        return users;
    }

    @Test
    void followsEveryKindOfWrite() {
        SharedMap<Integer, User> users = users(store.plait);
        SharedIndex<String, Integer, User> byCity = users.index("city", String.class, User::city);
        SharedIndex<Integer, Integer, User> byAge = users.index("age", Integer.class, User::age);
        users.putAll(Map.of(1, new User("a", 30), 2, new User("a\0", 20), 3, new User("ab", 40), 4, new User(null, 1)));
        users.setAsync(5, new User("a", 25)).join();
        assertThat(byCity.get("a")).containsOnlyKeys(1, 5);
        assertThat(byCity.range(null, null).map(Map.Entry::getKey)).containsExactly(1, 5, 2, 3);
        assertThat(byAge.range(20, 40).map(Map.Entry::getKey)).containsExactly(2, 5, 1);

        users.put(1, new User("b", 30));
        users.delete(5);
        users.values().removeIf(user -> user.age() == 20);
        users.replaceAll((id, user) -> new User(user.city(), user.age() + 1));
        assertThat(byCity.range("a", null).map(Map.Entry::getKey)).containsExactly(3, 1);
        assertThat(byAge.get(31)).isEqualTo(Map.of(1, new User("b", 31)));

        try (Transaction abandoned = store.plait.begin()) {
            users.set(9, new User("z", 9));
            assertThat(byCity.get("z")).containsOnlyKeys(9);
        }
        assertThat(byCity.get("z")).isEmpty();
        users(store.plait).clear();
        assertThat(byAge.range(null, null)).isEmpty();
    }

    @Test
    void writerWithoutTheFunctionIsRefusedUntilTheIndexIsDropped() {
        SharedMap<Integer, User> ignorant = thirtyUsers();
        SharedMap<Integer, User> users = users(store.plait);
        SharedIndex<String, Integer, User> byCity = users.index("city", String.class, User::city);
        User user = new User("x", 1);
        List<Runnable> writes = List.of(
                () -> ignorant.set(1, user),
                () -> ignorant.put(10, user),
                () -> ignorant.delete(20),
                () -> ignorant.putAll(Map.of(29, user, 99, user)));
        writes.forEach(write -> assertThatThrownBy(write::run).hasMessageContainingAll("'city'", "'users'", "lacks"));
        assertThatThrownBy(() -> ignorant.index("city", Integer.class, User::age))
                .hasMessageContaining("drop the index");
        assertThat(byCity.get("c0")).hasSize(10);
        assertThat(ignorant.indexNames()).containsExactly("city");

        assertThat(ignorant.dropIndex("city")).isTrue();
        writes.forEach(Runnable::run);
        assertThatThrownBy(() -> byCity.get("x")).hasMessageContaining("does not exist");
        try (Transaction blindAgain = store.plait.begin()) {
            ignorant.set(1, user);
            Store.elsewhere(() -> users.set(1, user));
            blindAgain.commit();
        }
    }

    @Test
    void writerWithTheFunctionOfAnEarlierIndexOfThatNameIsRefused() {
        SharedMap<Integer, User> old = thirtyUsers();
        old.index("city", String.class, User::city);
        SharedMap<Integer, User> users = users(store.plait);
        users.dropIndex("city");
        Function<User, String> upperCase = user -> user.city().toUpperCase(Locale.ROOT);
        SharedIndex<String, Integer, User> byCity = users.index("city", String.class, upperCase);

        assertThatThrownBy(() -> old.set(99, new User("x", 1))).hasMessageContainingAll("'city'", "built anew");
        old.index("city", String.class, upperCase);
        old.set(99, new User("x", 1));
        assertThat(byCity.get("X")).containsOnlyKeys(99);
    }

    @Test
    void writePreparedBeforeTheIndexExistedCannotMissIt() {
        SharedMap<Integer, User> users = thirtyUsers();
        users.index("age", Integer.class, User::age);
        try (Transaction transaction = store.plait.begin()) {
            users.set(5, new User("x", 5));
            Store.elsewhere(() -> users(store.plait).index("city", String.class, User::city));
            assertThatThrownBy(transaction::commit).isInstanceOf(ConflictException.class);
        }
    }

    @Test
    void interruptedBuildIsResumed() {
        SharedMap<Integer, User> users = thirtyUsers();
        assertThatThrownBy(() -> users.index("age", Integer.class, user -> 1 / (20 - user.age()) * 0 + user.age()))
                .isInstanceOf(ArithmeticException.class);
        SharedMap<Integer, User> next = users(store.plait);
        assertThatThrownBy(() -> next.set(0, new User("x", 0))).hasMessageContaining("lacks");
        next.set(29, new User("x", 99));
        Set<Integer> visited = new HashSet<>();
        SharedIndex<Integer, Integer, User> byAge = next.index("age", Integer.class, user -> {
            visited.add(user.age());
            return user.age();
        });
        assertThat(visited).contains(20, 99).doesNotContain(0, 10);
        assertThat(byAge.range(null, null).map(Map.Entry::getKey)).containsExactlyElementsOf(users.keySet());
    }

    @Test
    void otherFunctionIsNoticed() {
        thirtyUsers().index("age", Integer.class, User::age);
        SharedIndex<Integer, Integer, User> wrong =
                users(store.plait).index("age", Integer.class, user -> user.age() + 1);
        assertThatThrownBy(() -> wrong.get(3)).hasMessageContaining("disagrees");
    }

    @ParameterizedTest
    @EnumSource
    void isBuiltBesideWriters(Store.Kind kind) {
        store.close();
        store = new Store(kind, directory, Store.SMALL);
        SharedMap<Integer, User> users = thirtyUsers();
        Store.inParallel(3, thread -> {
            Random random = new Random(thread);
            for (int i = 0; i < 40; i++) {
                if (thread < 2 && i == 5) {
                    users.index("age", Integer.class, User::age);
                }
                users.compute(
                        random.nextInt(50),
                        (id, old) -> random.nextInt(4) == 0 ? null : new User("", random.nextInt(9)));
            }
        });
        assertThat(users(store.client()).index("age", Integer.class, User::age).range(null, null))
                .containsExactlyInAnyOrderElementsOf(new HashMap<>(users).entrySet());
    }
}
