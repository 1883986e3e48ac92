package dev.plait.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.objects.SharedCounter;
import dev.plait.runtime.CallContext;
import dev.plait.runtime.ClosedException;
import dev.plait.runtime.MutatorAccessor;
import dev.plait.runtime.Plait;
import dev.plait.runtime.UnavailableException;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.testkit.engine.EngineTestKit;
import org.junit.platform.testkit.engine.Events;

class PlaitTestTest {
    private static final List<Plait> SEEN = new ArrayList<>();
    private static boolean driven;

    /** The classes below are tests only for this one to run. */
    @EnabledIf("dev.plait.testkit.PlaitTestTest#isDriven")
    @Inherited
    @Retention(RetentionPolicy.RUNTIME)
    @interface Driven {}

    static boolean isDriven() {
        return driven;
    }

    private static Events run(Class<?> tests) {
        SEEN.clear();
        driven = true;
        try {
            return EngineTestKit.engine("junit-jupiter")
                    .selectors(DiscoverySelectors.selectClass(tests))
                    .execute()
                    .testEvents();
        } finally {
            driven = false;
        }
    }

    private static void assertAllClosed(int count) {
        assertThat(Set.copyOf(SEEN))
                .hasSize(count)
                .allSatisfy(plait -> assertThatThrownBy(plait::address).isInstanceOf(ClosedException.class));
    }

    @Driven
    @PlaitTest
    static class Separate {
        private final SharedCounter counter;

        Separate(Plait plait) {
            counter = SharedCounter.open(plait, "counter");
        }

        @BeforeEach
        void before(Plait plait) {
            SEEN.add(plait);
            counter.increment();
        }

        @RepeatedTest(2)
        void seesItsOwnSetUpAlone(Plait plait) {
            assertThat(SharedCounter.open(plait, "counter").get()).isEqualTo(1);
        }

        @Test
        void failsForWantOfNodes(TestCluster cluster) {}

        @AfterEach
        void stillOpen() {
            counter.increment();
        }
    }

    @Test
    void eachTestHasAStoreOfItsOwnUntilItEnds() {
        Events events = run(Separate.class);
        events.assertStatistics(tests -> tests.succeeded(2).failed(1));
        assertThat(events.failed().list().toString()).contains("@PlaitTest(nodes = 3)");
        assertAllClosed(3);
    }

    @Driven
    @PlaitTest(nodes = 1)
    static class Shared {
        @BeforeAll
        static void load(Plait plait) {
            SharedCounter.open(plait, "counter").add(5);
        }

        @RepeatedTest(2)
        void seesIt(Plait plait, TestCluster cluster) {
            SEEN.add(plait);
            assertThat(SharedCounter.open(cluster.connect(), "counter").get()).isEqualTo(5);
        }
    }

    @Test
    void storeOfABeforeAllMethodServesTheWholeClass() {
        run(Shared.class).assertStatistics(tests -> tests.succeeded(2).failed(0));
        assertAllClosed(1);
    }

    static class Stamp {
        private Instant time;

        @MutatorAccessor
        Instant stamp() {
            time = CallContext.now();
            return time;
        }
    }

    @Test
    @PlaitTest
    void clockIsThatOfTheCalls(Plait plait, TestClock clock) {
        Stamp stamp = plait.open("stamp", Stamp.class);
        Instant first = stamp.stamp();
        clock.advance(Duration.ofDays(3));
        assertThat(stamp.stamp()).isEqualTo(first.plus(Duration.ofDays(3)));
    }

    @Test
    @PlaitTest(nodes = 3)
    void clusterGoesOnWithoutOneNodeAndComesBackFromNone(Plait plait, TestCluster cluster) {
        SharedCounter counter = SharedCounter.open(plait, "counter");
        cluster.stop(0);
        assertThat(cluster.isRunning(0)).isFalse();
        counter.add(3);
        IntStream.range(0, 3).forEach(cluster::stop);
        assertThatThrownBy(() -> cluster.connect(client -> client.timeout(Duration.ofMillis(200))))
                .isInstanceOf(UnavailableException.class);
        IntStream.range(0, 3).forEach(cluster::start);
        assertThat(counter.addAndGet(1)).isEqualTo(4);
    }

    @Test
    void closedClusterLeavesNothingBehind() {
        TestCluster cluster = TestCluster.of(1);
        Plait client = cluster.connect();
        assertThatThrownBy(() -> cluster.stop(1)).hasMessageContaining("from 0 to 0");
        cluster.close();

        assertThatThrownBy(client::address).isInstanceOf(ClosedException.class);
        assertThatThrownBy(() -> cluster.start(0)).isInstanceOf(ClosedException.class);
        assertThat(cluster.directory).doesNotExist();
        assertThatThrownBy(() -> TestCluster.of(0)).hasMessageContaining("from 1 to 7");
    }
}
