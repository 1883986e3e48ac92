package dev.plait.integration.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.benchmarks.internal.ServerProcess;
import dev.plait.objects.SharedMap;
import dev.plait.runtime.Accessor;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.Plait;
import dev.plait.runtime.StreamItem;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KillServerTest {
    private static final int ACCOUNTS = 8;
    private static final int OPENING_BALANCE = 1_000_000;
    private static final int CLIENTS = 2;
    private static final int THREADS = 8;
    private static final int KILLS = 8;

    /** Remembers every transfer, so that one that is lost or doubled shows by name. */
    public static class Ledger {
        private long balance = OPENING_BALANCE;
        private final List<String> transfers = new ArrayList<>();

        @Accessor
        public long balance() {
            return balance;
        }

        @Accessor
        public List<String> transfers() {
            return transfers;
        }

        @Mutator
        public void book(String transfer, long newBalance) {
            transfers.add(transfer);
            balance = newBalance;
        }
    }

    private record Transfer(String id, int from, int to, long amount) {}

    private final Queue<Transfer> acknowledged = new ConcurrentLinkedQueue<>();
    private final Semaphore progress = new Semaphore(0);
    private final AtomicBoolean stop = new AtomicBoolean();

    @Test
    void everyAcknowledgedTransferSurvivesRepeatedKillsExactlyOnce(@TempDir Path data) throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        List<Plait> clients = new ArrayList<>();
        try (ServerProcess server = ServerProcess.start(data, List.of(Programs.SHORT_LIVED))) {
            for (int i = 0; i < CLIENTS; i++) {
                clients.add(Plait.connect(server.url()));
            }
            List<CompletableFuture<Void>> workers = IntStream.range(0, THREADS)
                    .mapToObj(i -> CompletableFuture.runAsync(() -> transfer(clients.get(i % CLIENTS), i), threads))
                    .collect(Collectors.toCollection(ArrayList::new));
            workers.add(CompletableFuture.runAsync(() -> audit(clients.get(0)), threads));
            Random random = new Random(1);
            for (int kill = 0; kill < KILLS; kill++) {
                awaitProgress(50 + random.nextInt(300), workers);
                server.killAndRestart();
            }
            awaitProgress(50, workers);
            stop.set(true);
            workers.forEach(CompletableFuture::join);

            server.killAndRestart();
            try (Plait fresh = Plait.connect(server.url())) {
                check(fresh);
            }
        } finally {
            stop.set(true);
            clients.forEach(Plait::close);
            threads.shutdown();
        }
    }

    private void awaitProgress(int transfers, List<CompletableFuture<Void>> workers) throws InterruptedException {
        progress.drainPermits();
        while (!progress.tryAcquire(transfers, 100, TimeUnit.MILLISECONDS)) {
            workers.stream().filter(CompletableFuture::isDone).forEach(CompletableFuture::join);
        }
    }

    /** Any exception fails the test: a restart within the deadline must not show. */
    private void transfer(Plait plait, int worker) {
        List<Ledger> accounts = accounts(plait);
        SharedMap<String, Long> receipts = receipts(plait);
        Random random = new Random(worker);
        for (int n = 0; !stop.get(); n++) {
            int from = random.nextInt(ACCOUNTS);
            int to = (from + random.nextInt(1, ACCOUNTS)) % ACCOUNTS;
            Transfer transfer = new Transfer(worker + "-" + n, from, to, random.nextInt(1, 100));
            plait.transact(() -> {
                accounts.get(from).book(transfer.id(), accounts.get(from).balance() - transfer.amount());
                accounts.get(to).book(transfer.id(), accounts.get(to).balance() + transfer.amount());
                receipts.set(transfer.id(), transfer.amount());
            });
            // A blind write has no conflict to stop it from landing twice.
            plait.log().append("blind", transfer.id().getBytes(UTF_8));
            acknowledged.add(transfer);
            progress.release();
        }
    }

    private void audit(Plait plait) {
        List<Ledger> accounts = accounts(plait);
        while (!stop.get()) {
            long total = plait.snapshot(
                    () -> accounts.stream().mapToLong(Ledger::balance).sum());
            assertThat(total).isEqualTo(ACCOUNTS * (long) OPENING_BALANCE);
        }
    }

    private void check(Plait plait) {
        List<Ledger> accounts = accounts(plait);
        for (int i = 0; i < ACCOUNTS; i++) {
            long balance = OPENING_BALANCE;
            List<String> ids = new ArrayList<>();
            for (Transfer transfer : acknowledged) {
                if (transfer.from() == i || transfer.to() == i) {
                    balance += transfer.to() == i ? transfer.amount() : -transfer.amount();
                    ids.add(transfer.id());
                }
            }
            assertThat(sorted(accounts.get(i).transfers())).isEqualTo(sorted(ids));
            assertThat(accounts.get(i).balance()).isEqualTo(balance);
        }
        Map<String, Long> expected = acknowledged.stream().collect(Collectors.toMap(Transfer::id, Transfer::amount));
        assertThat(new HashMap<>(receipts(plait))).isEqualTo(expected);
        List<String> blind = new ArrayList<>();
        for (List<StreamItem> page = plait.log().read("blind", 0, 1000); !page.isEmpty(); ) {
            page.forEach(item -> blind.add(new String(item.data(), UTF_8)));
            page = plait.log().read("blind", page.get(page.size() - 1).address(), 1000);
        }
        assertThat(sorted(blind)).isEqualTo(sorted(expected.keySet()));
    }

    private static List<String> sorted(Collection<String> ids) {
        return ids.stream().sorted().toList();
    }

    private static List<Ledger> accounts(Plait plait) {
        return IntStream.range(0, ACCOUNTS)
                .mapToObj(i -> plait.open("account" + i, Ledger.class))
                .toList();
    }

    private static SharedMap<String, Long> receipts(Plait plait) {
        return SharedMap.open(plait, "receipts", String.class, Long.class);
    }
}
