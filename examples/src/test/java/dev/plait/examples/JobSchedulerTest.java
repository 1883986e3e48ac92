package dev.plait.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.runtime.Plait;
import dev.plait.testkit.PlaitTest;
import dev.plait.testkit.TestCluster;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class JobSchedulerTest {
    @Test
    @PlaitTest
    void borrowedMachineRunsNoJobUntilItIsBack(Plait plait) {
        JobScheduler scheduler = new JobScheduler(plait);
        scheduler.offer("m1");
        String borrowed = JobScheduler.freeMachines(plait).remove();
        long job = scheduler.submit();
        assertThat(scheduler.running()).isEmpty();
        scheduler.offer(borrowed);
        assertThat(scheduler.running()).isEqualTo(Map.of(job, "m1"));
    }

    @Test
    @PlaitTest
    void machineThatEveryServerOffersStillRunsOneJob(Plait plait) {
        JobScheduler scheduler = new JobScheduler(plait);
        scheduler.offer("m1");
        scheduler.offer("m1");
        long first = scheduler.submit();
        scheduler.submit();
        scheduler.offer("m1");
        assertThat(scheduler.running()).isEqualTo(Map.of(first, "m1"));
    }

    @Test
    @PlaitTest(nodes = 3)
    void losesNoJobAndNoMachineWithANodeAndAScheduler(Plait plait, TestCluster cluster) {
        JobScheduler survivor = new JobScheduler(plait);
        List.of("m1", "m2").forEach(survivor::offer);
        CompletableFuture<Void> other = CompletableFuture.runAsync(() -> {
            try (Plait client = cluster.connect()) {
                JobScheduler scheduler = new JobScheduler(client);
                IntStream.range(0, 10).forEach(i -> scheduler.submit());
            }
        });
        IntStream.range(0, 5).forEach(i -> survivor.submit());
        cluster.stop(0);
        IntStream.range(0, 5).forEach(i -> survivor.submit());
        other.join();

        for (long job = 1; job <= 20; job++) {
            assertThat(survivor.running()).containsKey(job);
            assertThat(survivor.running().values()).doesNotHaveDuplicates();
            survivor.finish(job);
            survivor.finish(job);
        }
        assertThat(survivor.running()).isEmpty();
        assertThat(JobScheduler.freeMachines(plait)).containsExactlyInAnyOrder("m1", "m2");
    }
}
