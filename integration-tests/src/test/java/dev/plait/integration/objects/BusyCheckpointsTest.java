package dev.plait.integration.objects;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.objects.SharedMap;
import dev.plait.runtime.Accessor;
import dev.plait.runtime.ConflictKey;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.Plait;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.client.LogClients;
import dev.plait.runtime.internal.life.ObjectName;
import dev.plait.runtime.internal.remote.ViewHost;
import dev.plait.runtime.internal.view.ViewSettings;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** For a class that the server does not have, a host of the test's own plays the server's part. */
class BusyCheckpointsTest extends WithServer {
    private static final int KEYS = 16;
    private static final ObjectName NAME = ObjectName.root("busy");

    private LogAccess log;
    private ViewHost host;
    private Slots slots;
    private long skippedNanos;
    private int writes;

    static class Slots {
        private final Map<Integer, byte[]> byKey = new TreeMap<>();

        Slots fork() {
            Slots fork = new Slots();
            fork.byKey.putAll(byKey);
            return fork;
        }

        @Mutator
        void put(@ConflictKey int key, byte[] value) {
            byKey.put(key, value);
        }

        @Accessor
        byte[] get(@ConflictKey int key) {
            return byKey.get(key);
        }
    }

    private void startHost(Duration window, long memoryBytes) {
        log = LogClients.connect(url, Duration.ofMinutes(10), true);
        LogAccess skipping = (LogAccess) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {LogAccess.class},
                (proxy, method, arguments) ->
                        method.getName().equals("nanos") ? log.nanos() + skippedNanos : method.invoke(log, arguments));
        ViewSettings settings =
                new ViewSettings(Clock.systemUTC(), memoryBytes, 4096, Runnable::run, stream -> true, null);
        host = new ViewHost(skipping, (typeName, storedName) -> Slots.class, settings.keepingHistoryFor(window));
        slots = newClient().open(NAME.full(), Slots.class);
    }

    @AfterEach
    void closeLog() {
        if (log != null) {
            log.close();
        }
    }

    private static byte[] valueOf(int write) {
        return ByteBuffer.allocate(2000).putInt(write).array();
    }

    /** The state is 32 KB, so there is a point for each round of the keys. */
    private long checkpointsAfter(int count) {
        for (int i = 0; i < count; i++, writes++) {
            slots.put(writes % KEYS, valueOf(writes));
            host.keepUp(NAME, false);
        }
        return host.statistics().checkpoints();
    }

    private long entriesPlayedByANewReader() {
        Plait fresh = newClient();
        assertThat(fresh.open(NAME.full(), Slots.class).get((writes - 1) % KEYS))
                .isEqualTo(valueOf(writes - 1));
        return fresh.statistics().entriesPlayed();
    }

    @Test
    void aBusyObjectIsCheckpointedAtEveryFourthPoint() {
        startHost(Duration.ofMinutes(10), 1 << 26);

        assertThat(checkpointsAfter(20 * KEYS)).isBetween(4L, 6L);
        assertThat(entriesPlayedByANewReader()).isLessThanOrEqualTo(4 * KEYS);
    }

    @Test
    void aPointThatWasPutOffIsUsedAMinuteLaterWithoutAnyFurtherCall() {
        startHost(Duration.ofDays(1), 1 << 26);
        long before = checkpointsAfter(7 * KEYS);
        host.tidy();
        assertThat(host.tidy()).as("asks to be called again").isTrue();
        assertThat(host.statistics().checkpoints()).isEqualTo(before);

        skippedNanos = TimeUnit.MINUTES.toNanos(1);

        assertThat(host.tidy()).isFalse();
        assertThat(host.statistics().checkpoints()).isEqualTo(before + 1);
        assertThat(entriesPlayedByANewReader()).isLessThanOrEqualTo(KEYS);
    }

    @Test
    void everyPointIsUsedIfNoHistoryIsKept() {
        startHost(Duration.ZERO, 1 << 26);

        assertThat(checkpointsAfter(20 * KEYS)).isGreaterThan(16);
    }

    @Test
    void everyPointIsUsedIfMemoryIsShort() {
        startHost(Duration.ofMinutes(10), 160_000);

        assertThat(checkpointsAfter(20 * KEYS)).isGreaterThan(16);
    }

    /** The leaf holds 320 KB, so there is a point every 13 writes. The log's only other entries are two for each checkpoint. */
    @Test
    void aServerPutsOffTheCheckpointsOfABusyLeaf() {
        SharedMap<Integer, byte[]> map = SharedMap.open(plait, "map", Integer.class, byte[].class);
        long start = plait.log().append("probe", new byte[1]);
        long others = 0;
        while (others < 2 * 20 && writes < 10_000) {
            map.put(writes++ % KEYS, new byte[20_000]);
            others = plait.log().append("probe", new byte[1]) - start - 2L * writes;
        }

        assertThat(writes).as("writes for 20 checkpoints").isBetween(600, 9999);
    }
}
