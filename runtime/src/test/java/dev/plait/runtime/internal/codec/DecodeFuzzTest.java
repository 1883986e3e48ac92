package dev.plait.runtime.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.plait.runtime.CodecException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Any bytes either decode to something that can be stored again, or give a {@link CodecException}. */
class DecodeFuzzTest {
    sealed interface Node {}

    record Text(String text, BigDecimal amount, Optional<Instant> at, byte[] bytes) implements Node {}

    static final class Branch implements Node {
        List<Node> children;
        Map<String, Node> named;
        double[] weights;
    }

    record Key(String name, BigDecimal amount, List<Long> path, ZonedDateTime at) {}

    private static final Codecs CODECS = new Codecs(Map.of());

    @FuzzTest(maxDuration = "30s")
    void decode(byte[] bytes) {
        ValueCodec<Object> values = CODECS.values(Node.class);
        attempt(() -> {
            byte[] again = values.encode(values.decode(bytes));
            assertThat(values.encode(values.decode(values.carryOver(bytes, again))))
                    .isEqualTo(again);
        });
        attempt(() -> CODECS.state(Node.class).decode(bytes, field -> {}));
        attempt(() -> assertThat(
                        CODECS.keys(Key.class).encode(CODECS.keys(Key.class).decode(bytes)))
                .isEqualTo(bytes));
    }

    private static void attempt(Runnable decode) {
        try {
            decode.run();
        } catch (CodecException refused) {
            assertThat(refused).hasMessageStartingWith("Cannot read");
        }
    }
}
