package dev.plait.integration.tools;

import static dev.plait.integration.tools.App.call;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.plait.objects.SharedMap;
import dev.plait.objects.SharedQueue;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.View;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A server gives up on a method after 10 s, so all the ways of hanging share one test. */
class RunawayTest extends WithServer {
    private static final String JOB = """
            @Unchecked @SuppressWarnings("unchecked")
            public class Job {
              private long done;
              @Accessor public long done() { return done; }
              @Mutator public void step() { done++; }
              @Accessor public long spin() { while (done >= 0) { java.util.concurrent.locks.LockSupport.parkNanos(100_000); } return 0; }
              @Mutator public void nap() {
                try { if ("jobs".equals(getClass().getClassLoader().getName())) Thread.sleep(600_000); done += 10; }
                catch (InterruptedException e) { done = -1; }
              }
              @Accessor public long block() { return ((java.util.concurrent.CompletableFuture<Long>) System.getProperties().remove("plait.test.block")).join(); }
              @Accessor public long fail() { throw new IllegalStateException("no luck"); }
              @Accessor public long recurse() { return recurse() + 1; }
            }
            """;

    /** Nothing times a fork, so this holds the server's upkeep of its object for good. */
    private static final String STUCK = """
            public class Stuck {
              private long done;
              @Mutator public void step() { done++; }
              public Stuck fork() {
                try { if ("jobs".equals(getClass().getClassLoader().getName())) Thread.sleep(600_000); }
                catch (InterruptedException e) { throw new IllegalStateException(e); }
                Stuck fork = new Stuck(); fork.done = done; return fork;
              }
            }
            """;

    /** The server constructs one to verify a checkpoint. */
    private static final String HEAVY = """
            @Unchecked
            public class Heavy {
              private String text = "";
              public Heavy() {
                if (Thread.currentThread().getName().equals("plait-checkpoints")) {
                  ((java.util.concurrent.CompletableFuture<?>) System.getProperties().remove("plait.test.heavy")).join();
                }
              }
              @Mutator public void set(String next) { text = next; }
            }
            """;

    @Test
    void methodThatHangsOrThrowsHarmsOnlyItsOwnObject() throws Exception {
        start(builder -> builder.historyWindow(Duration.ofSeconds(1)));
        App app = App.compile(directory, "jobs.jar", JOB, STUCK, HEAVY);
        Class<?> type = app.type("Job");
        plait.deployments().deploy("jobs", List.of(app.jar()));
        Function<String, Object> open = name -> plait.open(name, type, View.remote());
        Object healthy = open.apply("healthy");
        assertThatThrownBy(() -> call(healthy, "fail"))
                .isInstanceOf(IllegalStateException.class)
                .hasMessage("no luck");
        assertThatThrownBy(() -> call(healthy, "recurse"))
                .isInstanceOf(PlaitException.class)
                .hasMessageContaining("StackOverflowError");

        Object napping = open.apply("napping");
        Object blocked = open.apply("blocked");
        List<Object> spinning =
                IntStream.range(0, 12).mapToObj(i -> open.apply("spinning" + i)).toList();
        SharedMap<String, Long> map = SharedMap.open(plait, "map", String.class, Long.class);
        CompletableFuture<Long> release = new CompletableFuture<>();
        System.getProperties().put("plait.test.block", release);
        System.getProperties().put("plait.test.heavy", release);
        Object heavy = plait.open("heavy", app.type("Heavy"));
        // A point is passed over while the one before is still being weighed, so no fixed number of writes is enough.
        eventually("a checkpoint hangs", () -> {
            call(heavy, "set", "x".repeat(300_000));
            return !System.getProperties().containsKey("plait.test.heavy");
        });
        call(napping, "nap");
        call(plait.open("stuck", app.type("Stuck")), "step");
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            List<Future<Throwable>> hung = new ArrayList<>();
            hung.add(threads.submit(() -> catchThrowable(() -> call(napping, "done"))));
            hung.add(threads.submit(() -> catchThrowable(() -> call(blocked, "block"))));
            for (Object one : spinning) {
                for (int i = 0; i < 4; i++) {
                    hung.add(threads.submit(() -> catchThrowable(() -> call(one, "spin"))));
                }
            }
            Thread.sleep(500);
            for (long i = 1; i <= 20; i++) {
                call(healthy, "step");
                assertThat(call(healthy, "done")).isEqualTo(i);
                map.put("key", i);
                assertThat(map.get("key")).isEqualTo(i);
            }
            assertThat(hung).as("while the others still hang").noneMatch(Future::isDone);
            Object written = plait.open("written", type);
            for (int i = 0; i < 300; i++) {
                call(written, "step");
            }
            for (Future<Throwable> one : hung) {
                assertThat(one.get())
                        .isInstanceOf(PlaitException.class)
                        .hasMessageContaining("has not returned on the server");
            }

            eventually("a loop has been ended", () -> catchThrowable(() -> call(spinning.get(0), "done")) == null);
            assertThatThrownBy(() -> call(blocked, "done")).hasMessageContaining("Job.block has not returned");
            assertThatThrownBy(() -> threads.submit(() -> call(napping, "done")).get(1, TimeUnit.SECONDS))
                    .as("what the interrupted mutator left is never shown")
                    .isInstanceOf(TimeoutException.class);

            eventually("upkeep goes on", () -> isTrimmed("object:written"));

            SharedQueue<String> busy = SharedQueue.open(plait, "busy", String.class);
            eventually("an object that is never quiet is checkpointed", () -> {
                busy.offer("x".repeat(100_000));
                busy.clear();
                return isTrimmed("object:busy");
            });

            App mended = App.compile(directory, "jobs.jar", JOB.replace("return recurse() + 1", "return 1"));
            plait.deployments().deploy("jobs", List.of(mended.jar()));
            eventually("a new version frees the object", () -> catchThrowable(() -> call(blocked, "done")) == null);
        } finally {
            release.complete(0L);
            threads.shutdownNow();
        }
    }
}
