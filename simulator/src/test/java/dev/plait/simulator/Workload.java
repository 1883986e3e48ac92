package dev.plait.simulator;

import dev.plait.protocol.internal.entry.Subjects;
import dev.plait.runtime.OutcomeUnknownException;
import dev.plait.runtime.StoreFullException;
import dev.plait.runtime.TrimmedException;
import dev.plait.runtime.UnavailableException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Clients that append to lists, read them, run transactions over them and trim some, at random. */
final class Workload {
    static final List<String> LISTS = List.of("a", "b", "c", "d", "e", "f");
    /** Its entries are large and soon trimmed, so that segments are recycled. */
    private static final String BULK = "bulk";

    private final World world;
    private final SplittableRandom random;
    final List<Client> clients = new ArrayList<>();
    private final Set<Integer> hasty = new TreeSet<>();
    private final int bulkBytes;
    private final boolean mostlyBulk;
    private boolean stopped;

    Workload(World world) {
        this.world = world;
        this.random = world.random.split();
        this.bulkBytes = random.nextInt(50, 600);
        this.mostlyBulk = random.nextInt(4) == 0;
        for (int i = random.nextInt(2, 5); i > 0; i--) {
            List<Machine> url = new ArrayList<>(world.machines);
            Collections.rotate(url, random.nextInt(url.size()));
            Client client = world.newClient(url);
            if (clients.size() >= 2 && random.nextBoolean()) {
                client.timeout = random.nextLong(20, 1500) * Timeline.MILLISECOND;
                hasty.add(client.host.place);
            }
            clients.add(client);
        }
    }

    /** Each client runs two chains of calls. One of them only reads, so that it goes on while writes are stuck. */
    void start() {
        for (Client client : clients) {
            keepBusy(() -> step(client), 60 * Timeline.MILLISECOND);
            keepBusy(() -> read(client), 250 * Timeline.MILLISECOND);
            if (random.nextInt(3) == 0) {
                new Follower(
                        world,
                        client,
                        random.nextInt(4) == 0
                                ? Subjects.WHOLE_LOG
                                : someLists().get(0));
            }
        }
    }

    void stop() {
        stopped = true;
    }

    /** Puts writes in flight, for a fault to strike. */
    void burst() {
        for (int i = random.nextInt(2, 12); i > 0; i--) {
            Client client = clients.get(random.nextInt(clients.size()));
            world.time.after(random.nextLong(Timeline.MILLISECOND), () -> {
                var unused = append(client);
            });
        }
    }

    private void keepBusy(Supplier<CompletableFuture<?>> step, long maxPause) {
        world.time.after(random.nextLong(maxPause), () -> {
            if (!stopped) {
                var unused = step.get().whenComplete((result, failure) -> keepBusy(step, maxPause));
            }
        });
    }

    private CompletableFuture<?> step(Client client) {
        int dice = random.nextInt(100);
        if (dice < 65) {
            return append(client);
        }
        if (dice < 70) {
            return client.trim(BULK, Math.max(0, client.seen - random.nextInt(10)));
        }
        client.paddingBytes = 0;
        return client.transact(someLists(), recent(client), dice < 93 ? someLists() : List.of(), dice < 73);
    }

    private CompletableFuture<?> append(Client client) {
        boolean bulk = random.nextInt(10) < (mostlyBulk ? 9 : 2);
        client.paddingBytes = bulk ? bulkBytes : 0;
        // Compaction has to keep the list's part of an entry that has both, and to drop the other.
        List<String> streams = new ArrayList<>(!bulk || random.nextInt(8) == 0 ? someLists() : List.of());
        if (bulk) {
            streams.add(BULK);
        }
        return client.append(streams.toArray(String[]::new));
    }

    private CompletableFuture<?> read(Client client) {
        String stream = random.nextInt(5) == 0 ? BULK : LISTS.get(random.nextInt(LISTS.size()));
        if (random.nextInt(5) == 0) {
            return client.readAt(stream, recent(client), clients.get(random.nextInt(clients.size())).seen);
        }
        return client.read(stream, recent(client), random.nextInt(4) == 0, random.nextBoolean() ? 7 : 1000);
    }

    private long recent(Client client) {
        return random.nextInt(6) == 0 ? 0 : Math.max(0, client.seen - random.nextInt(40));
    }

    private List<String> someLists() {
        return random.ints(random.nextInt(1, 3), 0, LISTS.size())
                .distinct()
                .mapToObj(LISTS::get)
                .toList();
    }

    /** Failover is hidden from callers: a patient one sees only the errors that have another cause. */
    void checkErrors() {
        for (Operation op : world.history.operations) {
            Throwable failure = op.failure;
            boolean late = failure instanceof UnavailableException || failure instanceof OutcomeUnknownException;
            boolean expected = failure == null
                    || (late && hasty.contains(op.client))
                    || (failure instanceof OutcomeUnknownException
                            && op.appends.contains(BULK)
                            && failure.getMessage().contains("trimmed"))
                    || (failure instanceof TrimmedException trimmed
                            && trimmed.trimmedThrough() <= world.history.trims.getOrDefault(BULK, 0L))
                    || (failure instanceof StoreFullException && world.faults.containsKey(Fault.FULL_DISK))
                    // A disk whose power is going fails before its process does.
                    || failure.getMessage().contains("the machine has crashed");
            if (!expected) {
                throw new Violation("A caller saw an error: " + op, failure);
            }
        }
    }
}
