package dev.plait.txn;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.dynamic.ClassFileLocator;
import net.bytebuddy.implementation.FixedValue;
import net.bytebuddy.matcher.ElementMatchers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SerializabilityTest {
    private static final String READ_SET = "dev.plait.txn.internal.engine.ReadSet";

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void randomHistoriesAreStrictlySerializable(boolean durable) throws Exception {
        assertThat(new RandomHistories(Integer.getInteger("plait.seeds", durable ? 25 : 150), durable).call())
                .isNull();
    }

    @Test
    void withoutTheCheckOfRowsTheCheckerFindsAnAnomaly() throws Exception {
        assertThat(anomalyWithout("cellsStand")).containsAnyOf("cycle", "lost update");
    }

    @Test
    void withoutTheCheckOfLeavesTheCheckerFindsAPhantom() throws Exception {
        assertThat(anomalyWithout("leavesStand")).containsAnyOf("cycle", "lost update");
    }

    @Test
    void writeSkewAndAStaleReadAreCycles() {
        History.Version x = new History.Version(0, History.INITIAL);
        History.Version y = new History.Version(1, History.INITIAL);
        History.Committed writesX = new History.Committed(0, 0, 2, Set.of(x, y), Set.of(x), Set.of());
        assertThat(History.anomaly(List.of(writesX, new History.Committed(1, 1, 3, Set.of(x, y), Set.of(y), Set.of()))))
                .isEqualTo("cycle");
        assertThat(History.anomaly(List.of(writesX, new History.Committed(3, 3, 4, Set.of(x), Set.of(), Set.of()))))
                .isEqualTo("cycle");
        assertThat(History.anomaly(List.of(writesX, new History.Committed(1, 1, 4, Set.of(x), Set.of(), Set.of()))))
                .isNull();
    }

    /** Runs the histories on a copy of the module in which one half of the validation always passes. */
    private static String anomalyWithout(String check) throws Exception {
        ClassLoader parent = SerializabilityTest.class.getClassLoader();
        byte[] broken = new ByteBuddy()
                .redefine(Class.forName(READ_SET))
                .method(ElementMatchers.named(check))
                .intercept(FixedValue.value(true))
                .make()
                .getBytes();
        ClassLoader loader = new ClassLoader(parent) {
            @Override
            protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                Class<?> loaded = name.startsWith("dev.plait.txn.") ? findLoadedClass(name) : parent.loadClass(name);
                if (loaded != null) {
                    return loaded;
                }
                try {
                    byte[] bytes = name.equals(READ_SET)
                            ? broken
                            : ClassFileLocator.ForClassLoader.of(parent)
                                    .locate(name)
                                    .resolve();
                    return defineClass(name, bytes, 0, bytes.length);
                } catch (IOException e) {
                    throw new ClassNotFoundException(name, e);
                }
            }
        };
        Object histories = loader.loadClass(RandomHistories.class.getName())
                .getConstructor(int.class, boolean.class)
                .newInstance(2000, false);
        return (String) ((Callable<?>) histories).call();
    }
}
