package dev.plait.benchmarks.internal.micro;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.objects.internal.state.LeafNode;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.runtime.Bytes;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** The persistent map in which a full leaf keeps its entries. */
@State(Scope.Thread)
public class LeafBenchmark {
    private static final int KEYS = 2048;

    private final byte[][] keys = IntStream.range(0, KEYS)
            .mapToObj(i -> ("key" + KeyHash.mix(i)).getBytes(UTF_8))
            .toArray(byte[][]::new);
    private final Bytes value = Bytes.of(new byte[100]);
    private LeafNode leaf = new LeafNode();
    private int next;

    @Setup
    public void fill() {
        Arrays.stream(keys).forEach(key -> leaf.set(key, value));
    }

    @Benchmark
    public @Nullable Bytes leafGet() {
        return leaf.get(keys[next++ & (KEYS - 1)]);
    }

    @Benchmark
    public void leafForkAndSet() {
        leaf = leaf.fork();
        leaf.set(keys[next++ & (KEYS - 1)], value);
    }
}
