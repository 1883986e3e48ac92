package dev.plait.integration.objects;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.examples.Account;
import dev.plait.integration.objects.Fixtures.Counter;
import dev.plait.runtime.Append;
import dev.plait.runtime.ClosedException;
import dev.plait.runtime.Plait;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class AsyncTest extends WithStore {
    private final Counter counter = plait.open("c", Counter.class);

    @Test
    void oneThreadsCallsLandInOrderWithTheirOwnResults() {
        List<CompletableFuture<Long>> results = new ArrayList<>();
        for (int i = 0; i < 1000; i++) {
            var unused = plait.runAsync(counter, c -> c.add(1));
            results.add(plait.callAsync(counter, Counter::next));
        }
        for (int i = 0; i < 1000; i++) {
            assertThat(results.get(i).join()).isEqualTo(2L * i + 2);
        }
    }

    @Test
    void methodsExceptionFailsTheFuture() {
        CallsTest.Fragile fragile = plait.open("f", CallsTest.Fragile.class);
        CompletableFuture<Void> future = plait.runAsync(fragile, f -> {
            try {
                f.check();
            } catch (IOException e) {
                throw new AssertionError("The stand-in runs nothing.", e);
            }
        });
        assertThatThrownBy(future::join).hasCauseInstanceOf(IOException.class);
    }

    @Test
    void misuseIsRefusedBeforeAnythingIsSent() {
        Account account = plait.open("a", Account.class);
        long before = plait.address();
        assertThatThrownBy(() -> plait.runAsync(counter, c -> {})).hasMessageContaining("calls none");
        assertThatThrownBy(() -> plait.runAsync(counter, c -> counter.add(1)))
                .hasMessageContaining("another reference");
        assertThatThrownBy(() -> plait.runAsync(counter, c -> c.add(c.next()))).hasMessageContaining("also calls");
        assertThatThrownBy(() -> plait.callAsync(counter, Counter::count)).hasMessageContaining("Counter.count");
        assertThatThrownBy(() -> plait.callAsync(account, a -> !a.withdraw(1))).hasMessageContaining("thenApply");
        assertThatThrownBy(() -> plait.runAsync(new Counter(), c -> c.add(1)))
                .hasMessageContaining("did not come from");
        assertThatThrownBy(() -> plait.transact(() -> plait.runAsync(counter, c -> c.add(1))))
                .hasMessageContaining("part of a transaction");
        assertThat(plait.address()).isEqualTo(before);
    }

    @Test
    void callbacksMayBlockOnOtherCallsAndFutures() {
        List<CompletableFuture<?>> futures = new ArrayList<>();
        CompletableFuture<CompletableFuture<Long>> last = new CompletableFuture<>();
        Thread caller = Thread.currentThread();
        for (int i = 0; i < 200; i++) {
            futures.add(plait.runAsync(counter, c -> c.add(1)).thenRun(() -> {
                counter.next();
                plait.callAsync(counter, Counter::next)
                        .thenApply(count -> count + 1)
                        .join();
                plait.log().appendAsync(Append.to("s", new byte[1])).join();
                if (!caller.equals(Thread.currentThread())) {
                    assertThat(Thread.currentThread().getName()).startsWith("plait-callback");
                    last.join().join();
                }
            }));
        }
        last.complete(plait.callAsync(counter, Counter::next));
        futures.forEach(CompletableFuture::join);
        last.join().join();
        assertThat(counter.count()).isEqualTo(601);
    }

    @Test
    void closeCompletesEveryFutureAndLeavesNoThread() {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        List<CompletableFuture<?>> futures = new ArrayList<>();
        try (Plait client = Plait.connect("mem:")) {
            Counter mine = client.open("c", Counter.class);
            for (int i = 0; i < 2000; i++) {
                futures.add(i % 2 == 0 ? client.runAsync(mine, c -> c.add(1)) : client.callAsync(mine, Counter::next));
            }
        }
        assertThat(futures).allMatch(CompletableFuture::isDone);
        assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> thread.getName().startsWith("plait"))
                .isSubsetOf(before);
    }

    @Test
    void callbackMayCloseTheClient() {
        plait.runAsync(counter, c -> c.add(1)).thenRun(plait::close).join();
        assertThatThrownBy(counter::count).isInstanceOf(ClosedException.class);
    }

    @Test
    void lambdaThatComputesWithThePlaceholderIsRefused() {
        assertThatThrownBy(() -> plait.callAsync(counter, c -> c.next() * 100)).hasMessageContaining("thenApply");
        assertThatThrownBy(() -> plait.callAsync(counter, c -> -c.next())).hasMessageContaining("thenApply");
        assertThatThrownBy(() -> plait.callAsync(counter, c -> Math.min(c.next(), 10L)))
                .hasMessageContaining("thenApply");
        assertThat(counter.count()).isZero();
    }

    @Test
    void interruptedCloseStillWaitsForCallbacks() throws Exception {
        CompletableFuture<Thread> running = new CompletableFuture<>();
        Thread caller = Thread.currentThread();
        AtomicBoolean finished = new AtomicBoolean();
        while (!running.isDone()) {
            CompletableFuture<Void> callback = plait.runAsync(counter, c -> c.add(1))
                    .thenRun(() -> {
                        if (!caller.equals(Thread.currentThread())) {
                            running.complete(Thread.currentThread());
                            try {
                                Thread.sleep(300);
                                finished.set(true);
                            } catch (InterruptedException e) {
                                throw new IllegalStateException(e);
                            }
                        }
                    });
            CompletableFuture.anyOf(running, callback).join();
        }
        caller.interrupt();
        plait.close();
        assertThat(Thread.interrupted()).isTrue();
        assertThat(finished).isTrue();
        assertThat(running.get().isAlive()).isFalse();
    }
}
