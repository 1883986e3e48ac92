package dev.plait.runtime.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.runtime.CodecException;
import dev.plait.runtime.DroppedFields;
import dev.plait.runtime.StoredAs;
import dev.plait.runtime.TypeToken;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

@SuppressWarnings("UnusedVariable") // Fields are read by the codec.
class EvolutionTest {
    private static final Codecs CODECS = new Codecs(Map.of());

    record ItemV1(String sku, int count) {}

    record ItemV2(@StoredAs("sku") String code, long count, String note, Optional<String> gift) {
        ItemV2(String code, long count, String note) {
            this(code, count, note, Optional.empty());
        }
    }

    @DroppedFields("count")
    static class ItemV3 {
        String sku;
        int priority = 5;
    }

    record OrderV1(ItemV1 main, List<ItemV1> list, Map<String, ItemV1> map) {}

    record OrderV2(ItemV2 main, List<ItemV2> list, Map<String, ItemV2> map, String coupon) {}

    private static <T> T convert(Object value, Class<T> type, List<UnknownField> unknown) {
        return type.cast(
                CODECS.values(type).decode(CODECS.values(value.getClass()).encode(value), unknown::add));
    }

    private static <T> T convert(Object value, Class<T> type) {
        return convert(value, type, new ArrayList<>());
    }

    @Test
    void fieldsMayBeAddedRenamedWidenedAndDropped() {
        List<UnknownField> unknown = new ArrayList<>();
        assertThat(convert(new ItemV1("a", 1), ItemV2.class, unknown)).isEqualTo(new ItemV2("a", 1, null));
        assertThat(convert(new ItemV1("a", 1), ItemV3.class, unknown).priority).isEqualTo(5);
        assertThat(unknown).isEmpty();
        assertThat(convert(new ItemV2("a", 1, "n"), ItemV1.class, unknown)).isEqualTo(new ItemV1("a", 1));
        assertThat(unknown)
                .containsExactly(new UnknownField(ItemV1.class, "note"), new UnknownField(ItemV1.class, "gift"));
    }

    enum ColorV1 {
        RED,
        GREEN
    }

    enum ColorV2 {
        BLUE,
        @StoredAs("RED")
        CRIMSON
    }

    @Test
    void whatNoLongerFitsIsAnError() {
        assertThatThrownBy(() -> convert(new ItemV2("a", 1L << 40, ""), ItemV1.class))
                .hasMessageStartingWith("Cannot read ItemV1.count: the stored 1099511627776 does not fit");
        assertThatThrownBy(() -> convert(0.1, Float.class)).hasMessageContaining("does not fit");
        assertThatThrownBy(() -> convert((1L << 53) + 1, Double.class)).hasMessageContaining("does not fit");
        assertThatThrownBy(() -> convert("1", Long.class)).hasMessageContaining("found text where a number belongs");
        assertThat(convert(ColorV1.RED, ColorV2.class)).isEqualTo(ColorV2.CRIMSON);
        assertThatThrownBy(() -> convert(ColorV2.BLUE, ColorV1.class))
                .hasMessageContaining("ColorV1 has no constant 'BLUE'");
        byte[] twice = CODECS.values(String[].class).encode(new String[] {"a", "a"});
        assertThatThrownBy(() ->
                        CODECS.values(new TypeToken<Set<String>>() {}.type()).decode(twice))
                .hasMessageContaining("would be lost");
    }

    private static final ItemV2 A = new ItemV2("a", 1, "first");
    private static final ItemV2 B = new ItemV2("b", 2, "second");

    private static OrderV2 rewrite(List<ItemV2> list, OrderV1 rewritten) {
        byte[] stored = CODECS.values(OrderV2.class).encode(new OrderV2(A, list, Map.of("k", B), "save"));
        ValueCodec<Object> old = CODECS.values(OrderV1.class);
        return (OrderV2) CODECS.values(OrderV2.class).decode(old.carryOver(stored, old.encode(rewritten)));
    }

    @Test
    void olderCodeKeepsTheFieldsThatItDoesNotKnow() {
        List<ItemV1> reordered = List.of(new ItemV1("b", 2), new ItemV1("c", 3), new ItemV1("a", 1));
        assertThat(rewrite(List.of(A, B), new OrderV1(new ItemV1("a", 9), reordered, Map.of("k", new ItemV1("b", 7)))))
                .isEqualTo(new OrderV2(
                        new ItemV2("a", 9, "first"),
                        List.of(B, new ItemV2("c", 3, null), A),
                        Map.of("k", new ItemV2("b", 7, "second")),
                        "save"));
        assertThat(rewrite(List.of(A, B), new OrderV1(null, List.of(new ItemV1("b", 2)), Map.of())))
                .isEqualTo(new OrderV2(null, List.of(B), Map.of(), "save"));
    }

    @Test
    void olderCodeFailsWhereUnknownFieldsHaveNoPlace() {
        assertThatThrownBy(() -> rewrite(List.of(A), new OrderV1(null, List.of(new ItemV1("a", 5)), null)))
                .isInstanceOf(CodecException.class)
                .hasMessageContainingAll("OrderV1.list", "'ItemV1.note'", "@DroppedFields");
        List<ItemV2> lookAlikes = List.of(A, new ItemV2("a", 1, "other"));
        assertThatThrownBy(() -> rewrite(lookAlikes, new OrderV1(null, List.of(new ItemV1("a", 1)), null)))
                .isInstanceOf(CodecException.class);
        assertThatThrownBy(() -> rewrite(List.of(), new OrderV1(null, null, Map.of("moved", new ItemV1("b", 2)))))
                .hasMessageContaining("OrderV1.map");
    }

    static class StateV1 {
        List<String> gone = new ArrayList<>(List.of("x"));
        List<String> first = gone;
        List<String> second = gone;
    }

    static class StateV2 {
        List<String> second;
        List<String> first;
    }

    @Test
    void sharedObjectSurvivesDroppingTheFieldThatHeldItFirst() {
        StateV2 state = (StateV2)
                CODECS.state(StateV2.class).decode(CODECS.state(StateV1.class).encode(new StateV1()), field -> {});
        assertThat(state.first).containsExactly("x").isSameAs(state.second);
    }
}
