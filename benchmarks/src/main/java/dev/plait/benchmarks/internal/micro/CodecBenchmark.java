package dev.plait.benchmarks.internal.micro;

import dev.plait.runtime.internal.codec.Codecs;
import dev.plait.runtime.internal.codec.KeyCodec;
import dev.plait.runtime.internal.codec.ValueCodec;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** A typical value and key, to bytes and back. */
@State(Scope.Thread)
public class CodecBenchmark {
    public record Order(long id, String customer, Instant placed, List<String> items, BigDecimal total) {}

    private final Order order =
            new Order(123_456, "customer-42", Instant.EPOCH, List.of("tea", "scones", "jam"), new BigDecimal("12.50"));
    private final Codecs codecs = new Codecs(Map.of());
    private final ValueCodec<Object> values = codecs.values(Order.class);
    private final KeyCodec<Object> keys = codecs.keys(String.class);
    private final byte[] encoded = values.encode(order);

    @Benchmark
    public byte[] encodeValue() {
        return values.encode(order);
    }

    @Benchmark
    public @Nullable Object decodeValue() {
        return values.decode(encoded);
    }

    @Benchmark
    public byte[] encodeKey() {
        return keys.encode(order.customer());
    }
}
