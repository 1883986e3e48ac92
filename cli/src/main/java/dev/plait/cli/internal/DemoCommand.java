package dev.plait.cli.internal;

import dev.plait.runtime.Accessor;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.MutatorAccessor;
import dev.plait.runtime.Plait;
import dev.plait.runtime.View;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** The tour. It is meant to be read as well as run. */
@Command(name = "demo", description = "Take a short tour, on an embedded store in a temporary directory.")
@SuppressWarnings("NullAway.Init") // picocli fills the field.
public final class DemoCommand implements Callable<Integer> {
    private static final List<String> NAMES = List.of("alice", "bob", "carol", "dave");
    private static final int THREADS = 4;
    private static final int TRANSFERS_PER_THREAD = 250;

    @Spec
    private CommandSpec spec;

    /** An ordinary class. The annotations are all that Plait asks of it. */
    public static class Account {
        private long balance;

        @Accessor
        public long balance() {
            return balance;
        }

        @Mutator
        public void deposit(long amount) {
            balance += amount;
        }

        @MutatorAccessor
        public boolean withdraw(long amount) {
            if (balance < amount) {
                return false;
            }
            balance -= amount;
            return true;
        }
    }

    @Override
    public Integer call() throws IOException {
        try (ScratchDirectory directory = ScratchDirectory.create("plait-demo")) {
            tour("file:" + directory.path());
        }
        return 0;
    }

    private void tour(String url) {
        List<Long> beforeRestart;
        try (Plait plait = Plait.connect(url)) {
            List<Account> accounts = open(plait, View.local());
            accounts.forEach(account -> account.deposit(100));
            long opening = plait.address();
            say("1. Four accounts, each a plain Java object, get 100 each.", balances(accounts));

            Set<Long> audits = new TreeSet<>();
            long transfers = transferWhile(plait, accounts, () -> audits.add(plait.snapshot(() -> total(accounts))));
            beforeRestart = balances(accounts);
            say(
                    "2. " + THREADS + " threads make " + transfers + " transfers at once, each a transaction.",
                    beforeRestart);
            say("3. Meanwhile an auditor kept adding them up in snapshots. Every total that it saw:", audits);

            say("4. The past is still there. At log address " + opening + ":", balances(open(plait, View.at(opening))));
        }
        try (Plait plait = Plait.connect(url)) {
            List<Long> afterRestart = balances(open(plait, View.local()));
            say("5. After a restart, read back from disk:", afterRestart);
            if (!afterRestart.equals(beforeRestart)) {
                throw new IllegalStateException("The restart changed the balances");
            }
        }
    }

    /** Returns how many transfers found enough money. */
    private static long transferWhile(Plait plait, List<Account> accounts, Runnable audit) {
        AtomicLong made = new AtomicLong();
        Runnable teller = () -> {
            RandomGenerator random = ThreadLocalRandom.current();
            for (int i = 0; i < TRANSFERS_PER_THREAD; i++) {
                int from = random.nextInt(accounts.size());
                int to = (from + random.nextInt(1, accounts.size())) % accounts.size();
                if (transfer(plait, accounts.get(from), accounts.get(to), random.nextInt(1, 20))) {
                    made.incrementAndGet();
                }
            }
        };
        CompletableFuture<Void> tellers = CompletableFuture.allOf(IntStream.range(0, THREADS)
                .mapToObj(i -> CompletableFuture.runAsync(teller, task -> new Thread(task).start()))
                .toArray(CompletableFuture<?>[]::new));
        do {
            audit.run();
        } while (!tellers.isDone());
        tellers.join();
        return made.get();
    }

    /** Both accounts change or neither does. After a conflict, the body runs again. */
    private static boolean transfer(Plait plait, Account from, Account to, long amount) {
        return plait.transact(() -> {
            boolean covered = from.withdraw(amount);
            if (covered) {
                to.deposit(amount);
            }
            return covered;
        });
    }

    private static List<Account> open(Plait plait, View view) {
        return NAMES.stream().map(name -> plait.open(name, Account.class, view)).toList();
    }

    private static List<Long> balances(List<Account> accounts) {
        return accounts.stream().map(Account::balance).toList();
    }

    private static long total(List<Account> accounts) {
        return accounts.stream().mapToLong(Account::balance).sum();
    }

    private void say(String step, Collection<Long> figures) {
        spec.commandLine().getOut().printf("%s%n   %s%n", step, figures);
    }
}
