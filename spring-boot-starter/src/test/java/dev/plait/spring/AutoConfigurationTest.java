package dev.plait.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.plait.objects.SharedCounter;
import dev.plait.runtime.CallContext;
import dev.plait.runtime.ClosedException;
import dev.plait.runtime.OutcomeUnknownException;
import dev.plait.runtime.Plait;
import dev.plait.testkit.PlaitTest;
import dev.plait.testkit.TestClock;
import dev.plait.testkit.TestCluster;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionTemplate;

class AutoConfigurationTest {
    @Test
    void withoutAUrlThereIsNothing() {
        try (ConfigurableApplicationContext context = Applications.start(List.of(), Applications.NO_DATABASE)) {
            assertThat(context.getBeanNamesForType(Plait.class)).isEmpty();
            assertThat(context.getBeanNamesForType(TransactionManager.class)).isEmpty();
            assertThat(context.containsBean("plaitHealthIndicator")).isFalse();
        }
    }

    static class OwnClient {
        @Bean
        Plait own() {
            return Plait.connect("mem:");
        }
    }

    @Test
    void applicationsOwnClientGetsTheRestBesideADatabaseThatStaysTheDefault() throws Exception {
        Plait plait;
        try (ConfigurableApplicationContext context = Applications.start(
                List.of(OwnClient.class, Work.class), "plait.url=unused", "management.health.plait.enabled=false")) {
            plait = context.getBean(Plait.class);
            Work work = context.getBean(Work.class);
            SharedCounter counter = SharedCounter.open(plait, "counter");
            JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);
            jdbc.execute("create table sales (id int)");
            AtomicInteger runs = new AtomicInteger();

            assertThatThrownBy(() -> work.required(() -> {
                        jdbc.update("insert into sales values (1)");
                        work.onPlait(() -> {
                            counter.add(counter.get() + 1);
                            if (runs.incrementAndGet() == 1) {
                                CompletableFuture.runAsync(() -> counter.add(10))
                                        .join();
                            }
                        });
                        assertThat(jdbc.queryForList("select * from sales")).hasSize(1);
                        throw new IllegalStateException("rolls the database back");
                    }))
                    .hasMessage("rolls the database back");

            assertThat(jdbc.queryForList("select * from sales")).isEmpty();
            assertThat(counter.get()).isEqualTo(21);
            assertThat(context.getBean(TransactionTemplate.class).getTransactionManager())
                    .isNotInstanceOf(PlaitTransactionManager.class);
            assertThat(context.containsBean("plaitHealthIndicator")).isFalse();
            SimpleMeterRegistry meters = new SimpleMeterRegistry();
            context.getBean("plaitMetrics", MeterBinder.class).bindTo(meters);
            assertThat(meters.get("plait.conflicts").functionCounter().count()).isEqualTo(1);
        }
        assertThatThrownBy(plait::address).isInstanceOf(ClosedException.class);
    }

    static class Noon {
        static final Instant TIME = Instant.parse("2030-01-01T12:00:00Z");

        @Bean
        PlaitBuilderCustomizer noon() {
            return builder -> builder.clock(new TestClock(TIME));
        }
    }

    @Test
    @PlaitTest(nodes = 1)
    void unknownOutcomeReachesTheCallerAndIsNeverRetried(TestCluster cluster, Plait direct) throws Exception {
        try (Relay relay = new Relay(cluster.url());
                ConfigurableApplicationContext context = Applications.start(
                        List.of(Work.class, Noon.class),
                        "plait.url=" + relay.url(),
                        "plait.timeout=2s",
                        Applications.NO_DATABASE)) {
            Plait plait = context.getBean(Plait.class);
            SharedCounter counter = SharedCounter.open(plait, "counter");
            List<Integer> outcomes = new ArrayList<>();

            OutcomeUnknownException unknown = catchThrowableOfType(
                    OutcomeUnknownException.class,
                    () -> context.getBean(Work.class).required(() -> {
                        assertThat(CallContext.now()).isEqualTo(Noon.TIME);
                        TransactionalTest.onCompletion(outcomes::add);
                        counter.add(counter.get() + 1);
                        relay.dropReplies();
                    }));

            assertThat(outcomes).containsExactly(TransactionSynchronization.STATUS_UNKNOWN);
            assertThat(direct.log().outcome(unknown.token())).isPresent();
            assertThat(SharedCounter.open(direct, "counter").get()).isEqualTo(1);
        }
    }
}
