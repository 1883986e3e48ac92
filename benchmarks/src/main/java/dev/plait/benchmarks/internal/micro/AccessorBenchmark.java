package dev.plait.benchmarks.internal.micro;

import dev.plait.cli.internal.DemoCommand;
import dev.plait.cli.internal.ScratchDirectory;
import dev.plait.objects.SharedMap;
import dev.plait.runtime.Plait;
import java.io.IOException;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Linearizable reads of local views on a durable embedded store. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH calls open() first.
public class AccessorBenchmark {
    private static final int KEYS = 1024;

    private ScratchDirectory directory;
    private Plait plait;
    private DemoCommand.Account account;
    private SharedMap<String, String> map;
    private String[] keys;
    private int next;

    @Setup
    public void open() throws IOException {
        directory = ScratchDirectory.create("plait-jmh");
        plait = Plait.connect("file:" + directory.path());
        account = plait.open("account", DemoCommand.Account.class);
        account.deposit(1_000_000);
        map = SharedMap.open(plait, "map", String.class, String.class);
        keys = IntStream.range(0, KEYS).mapToObj(i -> "key" + i).toArray(String[]::new);
        for (String key : keys) {
            map.set(key, "value of " + key);
        }
    }

    @TearDown
    public void close() throws IOException {
        plait.close();
        directory.close();
    }

    @Benchmark
    public long accessor() {
        return account.balance();
    }

    @Benchmark
    public @Nullable String mapGet() {
        return map.get(keys[next++ & (KEYS - 1)]);
    }
}
