package dev.plait.integration.objects;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.objects.SharedMap;
import dev.plait.runtime.Accessor;
import dev.plait.runtime.CodecException;
import dev.plait.runtime.ConflictKey;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.MutatorAccessor;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.View;
import dev.plait.server.PlaitServer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two versions of an application, side by side on one server. */
class EvolutionTest {
    record OldItem(String name) {}

    record NewItem(String name, String colour) {}

    static class Basket {
        private int limit = 10;
        private int count;
        private OldItem item;

        @Mutator
        void add(int amount) {
            count = Math.min(limit, count + amount);
        }

        @Mutator
        void choose(OldItem item) {
            this.item = item;
        }

        @MutatorAccessor
        int bump() {
            return ++count;
        }

        @Accessor
        int count() {
            return count;
        }

        @Accessor
        OldItem item() {
            return item;
        }
    }

    static class Cart {
        private int limit = 99;
        private int count;
        private NewItem item;
        private String currency = "EUR";

        @Mutator(aliases = "add")
        void increase(int amount) {
            count = Math.min(limit, count + amount);
        }

        @Mutator
        void choose(NewItem item) {
            this.item = item;
        }

        @MutatorAccessor
        int bump() {
            count += 2;
            return count;
        }

        @Mutator
        void empty() {
            count = 0;
        }

        @Accessor
        String describe() {
            return count + " " + currency + " " + item;
        }
    }

    private PlaitServer server;
    private Plait v1;
    private Plait v2;

    @BeforeEach
    void start(@TempDir Path directory) {
        server = Fixtures.server(directory);
        v1 = Plait.connect(server.url());
        v2 = Plait.connect(server.url());
    }

    @AfterEach
    void stop() {
        v1.close();
        v2.close();
        server.close();
    }

    @Test
    void renamedClassAndMutatorReadOldDataAsItWas() {
        Basket basket = v1.open("b", Basket.class);
        basket.add(50);
        basket.choose(new OldItem("hat"));
        assertThat(v2.open("b", Cart.class).describe()).isEqualTo("10 EUR NewItem[name=hat, colour=null]");
    }

    @Test
    void oldClientStopsClearlyAtAnUnknownOperation() {
        Basket basket = v1.open("b", Basket.class);
        basket.add(3);
        long before = v1.address();
        Cart cart = v2.open("b", Cart.class);
        v2.transact(() -> {
            cart.choose(new NewItem("hat", "red"));
            cart.empty();
        });
        long end = v1.address();
        for (Runnable call : List.<Runnable>of(basket::count, basket::count, basket::bump)) {
            assertThatThrownBy(call::run)
                    .isInstanceOf(PlaitException.class)
                    .hasMessageContainingAll("'b'", "address " + end, "empty()", "Upgrade");
        }
        assertThat(v1.address()).isEqualTo(end);
        assertThat(v1.open("b", Basket.class, View.at(before)).item()).isNull();
    }

    @Test
    void changedMutatorWarnsByNameOnce() {
        Basket basket = v1.open("b", Basket.class);
        basket.bump();
        basket.bump();
        String output = Fixtures.logOf(() -> v2.open("b", Cart.class).describe());
        assertThat(output).containsOnlyOnce("Cart.bump is replaying");
    }

    @Test
    void oldClientCannotWriteBackAValueThatLostFields() {
        Basket basket = v1.open("b", Basket.class);
        v2.open("b", Cart.class).choose(new NewItem("hat", "red"));
        basket.count();
        basket.choose(new OldItem("never read, so nothing is lost"));
        OldItem read = basket.item();
        assertThatThrownBy(() -> basket.choose(read))
                .isInstanceOf(CodecException.class)
                .hasMessageContainingAll("OldItem.colour", "@DroppedFields");
        assertThat(basket.bump()).isEqualTo(1);
    }

    @Test
    void oldClientKeepsTheFieldsOfAMapValueThatItRewrites() {
        SharedMap<String, NewItem> fresh = SharedMap.open(v2, "m", String.class, NewItem.class);
        SharedMap<String, OldItem> old = SharedMap.open(v1, "m", String.class, OldItem.class);
        List.of("a", "b", "c", "d").forEach(key -> fresh.set(key, new NewItem("hat", "red")));
        old.compute("a", (key, item) -> new OldItem(item.name() + "s"));
        old.set("b", new OldItem("cap"));
        old.setAsync("c", new OldItem("cap")).join();
        assertThat(old.replace("d", new OldItem("hat"), new OldItem("cap"))).isTrue();
        assertThat(fresh.values())
                .extracting(NewItem::toString)
                .containsExactly(
                        "NewItem[name=hats, colour=red]",
                        "NewItem[name=cap, colour=red]",
                        "NewItem[name=cap, colour=red]",
                        "NewItem[name=cap, colour=red]");
    }

    @Test
    void changedKeyTypeIsRefused() {
        SharedMap.open(v1, "m", String.class, String.class);
        assertThatThrownBy(() -> SharedMap.open(v2, "m", Long.class, String.class))
                .hasMessageContainingAll("'m'", "key type cannot change");
    }

    static class Shelf {
        private final Map<String, Integer> counts = new TreeMap<>();

        @Mutator
        void stock(@ConflictKey String item) {
            counts.merge(item, 1, Integer::sum);
        }

        @Accessor
        boolean hasLabel(@ConflictKey UUID label) {
            return false;
        }
    }

    static class PlainShelf {
        private final Map<String, Integer> counts = new TreeMap<>();

        @Mutator
        void stock(@ConflictKey String item) {
            counts.merge(item, 1, Integer::sum);
        }

        @Accessor
        int count(@ConflictKey String item) {
            return counts.getOrDefault(item, 0);
        }
    }

    @Test
    void droppingTheLastMethodWithSomeKeyTypeIsNoChangeOfType() {
        v1.open("s", Shelf.class).stock("tea");
        assertThat(v2.open("s", PlainShelf.class).count("tea")).isEqualTo(1);
    }

    @Test
    void oldClientCannotMoveAValueThatLostFieldsToAnotherObject() {
        v2.open("b", Cart.class).choose(new NewItem("hat", "red"));
        OldItem read = v1.open("b", Basket.class).item();
        assertThatThrownBy(() -> v1.open("other", Basket.class).choose(read))
                .isInstanceOf(CodecException.class)
                .hasMessageContainingAll("'b'", "OldItem.colour");
    }
}
