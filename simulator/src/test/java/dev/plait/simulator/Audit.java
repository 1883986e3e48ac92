package dev.plait.simulator;

import dev.plait.logunit.internal.store.DataDirectory;
import dev.plait.logunit.internal.store.EntryStore;
import dev.plait.logunit.internal.store.JournalStore;
import dev.plait.logunit.internal.store.Scan;
import dev.plait.logunit.internal.store.StoreException;
import dev.plait.logunit.internal.store.StoreOptions;
import dev.plait.logunit.internal.store.StoreThreads;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.EntryCodec;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.layout.Shards;
import dev.plait.protocol.internal.message.NodeMessage;
import dev.plait.runtime.OutcomeUnknownException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;

/** The checks at the end of a run, once the faults have healed. */
final class Audit {
    private final World world;
    private final Map<String, NavigableMap<Long, Long>> lists = new TreeMap<>();
    private final Map<String, Long> trims = new TreeMap<>();

    private Audit(World world) {
        this.world = world;
        trims.putAll(world.objectTrims);
    }

    /** Requires progress and health, judges the history, and compares the replicas. It stops the machines. */
    static void run(World world) {
        Audit audit = new Audit(world);
        Client auditor =
                world.newClient(world.machines.stream().filter(Machine::isUp).toList());
        world.require(() -> world.history.pending() == 0, 70 * Timeline.SECOND, "the clients' calls");
        audit.settleUnknowns(auditor);
        audit.readEverything(auditor);
        Checker.check(world.history, audit.lists);
        world.followers.forEach(follower -> follower.audit(audit.lists));
        world.followers.clear();
        audit.checkPredecessors();
        audit.checkByAddress(auditor);
        audit.checkListing(auditor);
        // Until then a node may look healthy, and yet miss the last mark.
        world.time.advance(Math.max(0, world.wires.noticedBy - world.time.now()));
        world.awaitHealth(auditor, 90 * Timeline.SECOND);
        Operation last = world.await(auditor.append("last"));
        if (last.fate != Operation.Fate.DONE) {
            throw new Violation("A healthy cluster refused a write", last.failure);
        }
        world.awaitHealth(auditor, 90 * Timeline.SECOND);
        auditor.close();
        audit.compareReplicas(last.address);
    }

    /** A token's answer is as binding as any other. */
    private void settleUnknowns(Client auditor) {
        // A token cannot tell what became of a trim, but asking keeps it from landing in the middle of the audit.
        for (CompletableFuture<?> trim : world.history.trimCalls) {
            if (world.await(trim.handle((done, failure) -> failure)) instanceof OutcomeUnknownException unknown) {
                world.await(auditor.outcome(unknown.token()).exceptionally(failure -> null));
            }
        }
        for (Operation op : world.history.operations) {
            if (op.failure instanceof OutcomeUnknownException unknown) {
                OptionalLong address = world.await(auditor.outcome(unknown.token())
                        .exceptionallyCompose(failure -> failure.getMessage().contains("trimmed")
                                ? CompletableFuture.completedFuture(null)
                                : CompletableFuture.failedFuture(failure)));
                if (address != null) {

                    op.settledAt = address.orElse(0);
                } else if (!world.history.trims.containsKey(op.appends.get(0))) {
                    throw new Violation("The outcome of " + op + " cannot be had");
                }
            }
        }
    }

    private void readEverything(Client auditor) {
        Set<String> streams = new TreeSet<>();
        world.history.operations.forEach(op -> streams.addAll(op.appends));
        for (String stream : streams) {
            StreamBounds bounds = world.await(auditor.bounds(stream));
            NavigableMap<Long, Long> list = new TreeMap<>();
            StreamPage page = null;
            while (page == null || page.more()) {
                long after = page == null ? bounds.trimmedThrough() : page.completeThrough();
                page = world.await(auditor.page(StreamRange.forward(stream, after, StreamRange.LATEST)));
                page.entries().forEach(entry -> list.put(entry.address(), Client.valueOf(entry.payload())));
            }
            long acknowledged = world.history.operations.stream()
                    .filter(op -> op.fate == Operation.Fate.DONE && op.appends.contains(stream))
                    .mapToLong(op -> op.address)
                    .max()
                    .orElse(0);
            if (bounds.trimmedThrough() > world.history.trims.getOrDefault(stream, 0L)
                    || (!list.isEmpty() && bounds.tail() != list.lastKey())) {
                throw new Violation(stream + " has " + bounds + " and entries at " + list.keySet());
            }
            if (bounds.tail() < acknowledged) {
                throw new Violation("Lost write: " + stream + " ends at " + bounds.tail() + ", before " + acknowledged);
            }
            lists.put(stream, list);
            trims.put(stream, bounds.trimmedThrough());
        }
    }

    /** A view that believed a wrong one would skip an entry. */
    private void checkPredecessors() {
        for (Operation op : world.history.operations) {
            if (op.fate == Operation.Fate.DONE && !op.appends.isEmpty()) {
                Long before = lists.get(op.appends.get(0)).lowerKey(op.address);
                if (op.previous >= op.address || (before != null && before > op.previous)) {
                    throw new Violation(op + " was told that it follows " + op.previous + ", and not " + before);
                }
            }
        }
    }

    private void checkByAddress(Client auditor) {
        lists.forEach((stream, list) -> {
            Map.Entry<Long, Long> some = list.ceilingEntry(world.random.nextLong(auditor.seen + 1));
            if (some == null) {
                return;
            }
            Entry entry = world.await(auditor.entry(some.getKey()));
            if (!holds(entry, stream, some.getValue())) {
                throw new Violation("The entry at " + some.getKey() + " is not the one in " + stream);
            }
            if (entry.parts().stream().anyMatch(part -> isTrimmed(entry, part))) {
                throw new Violation("The entry at " + some.getKey() + " shows a trimmed part");
            }
        });
    }

    private static boolean holds(Entry entry, String stream, long value) {
        return entry.parts().stream()
                .anyMatch(part -> part.stream().equals(stream)
                        && part.payload().length > 0
                        && Client.valueOf(part.payload()) == value);
    }

    private boolean isTrimmed(Entry entry, Part part) {
        return part.kind() == Part.Kind.DATA && entry.address() <= trims.getOrDefault(part.stream(), 0L);
    }

    /** The entry as compaction may leave it, on each replica in its own time. */
    private Entry compacted(Entry entry) {
        List<Part> parts = entry.parts().stream()
                .map(part -> isTrimmed(entry, part) ? Part.data(part.stream(), new byte[0]) : part)
                .toList();
        return new Entry(entry.address(), entry.origin(), entry.commitMillis(), parts);
    }

    private void checkListing(Client auditor) {
        List<String> live = lists.keySet().stream()
                .filter(stream -> !lists.get(stream).isEmpty())
                .toList();
        String some = live.isEmpty() ? "" : live.get(world.random.nextInt(live.size()));
        for (String prefix : List.of("", some)) {
            List<String> listed = new ArrayList<>();
            List<String> page;
            do {
                String after = listed.isEmpty() ? "" : listed.get(listed.size() - 1);
                page = world.await(auditor.list(prefix, after, 1 + world.random.nextInt(8)));
            } while (listed.addAll(page));
            listed.removeIf(stream -> stream.startsWith("object"));
            if (!listed.equals(
                    live.stream().filter(stream -> stream.startsWith(prefix)).toList())) {
                throw new Violation("The listing of '" + prefix + "' is " + listed + ", and the streams are " + live);
            }
        }
    }

    /** Opens each disk as after a restart, and requires it to hold exactly what it vouches for. */
    private void compareReplicas(long end) {
        List<Machine> machines = world.machines.stream().filter(Machine::isUp).toList();
        world.time.advance(50 * Timeline.MILLISECOND);
        machines.forEach(machine -> machine.host.execute(() -> machine.node.close(machine::cutPower)));
        world.require(() -> machines.stream().noneMatch(Machine::isUp), 10 * Timeline.SECOND, "the nodes to close");
        Map<Long, ByteBuffer> copies = new HashMap<>();
        for (Machine machine : machines) {
            Host loop = new Host(world, machine.place, 1);
            StoreOptions options =
                    world.options.toBuilder().replicated(machine.seeds != null).build();
            EntryStore store = JournalStore.open(
                    DataDirectory.open(machine.disk, world.random), options, loop, new StoreThreads(loop, loop, loop));
            long shards = store.holdings().completeAfter(0);
            if (!machine.rotted
                    && (store.mark() < end
                            || shards != store.holdings().owned()
                            || store.holdings().trust() != NodeMessage.Trust.INTACT)) {
                throw new Violation(
                        machine + " is not whole after a clean stop: mark " + store.mark() + ", " + store.holdings());
            }
            if (shards != 0) {
                compare(machine, shards, scan(store, machine, Math.min(end, store.mark())), copies);
            }
            loop.kill();
        }
    }

    private void compare(Machine machine, long shards, Scan held, Map<Long, ByteBuffer> copies) {
        Map<Long, Entry> entries = new HashMap<>();
        for (Entry entry : held.entries()) {
            ByteWriter out = new ByteWriter();
            EntryCodec.write(out, compacted(entry));
            ByteBuffer bytes = ByteBuffer.wrap(out.toArray());
            if (!copies.computeIfAbsent(entry.address(), address -> bytes).equals(bytes)) {
                throw new Violation("Unequal replicas: " + machine + " has another entry at " + entry.address());
            }
            entries.put(entry.address(), entry);
        }
        lists.forEach((stream, list) -> list.headMap(held.through(), true).forEach((address, value) -> {
            boolean due = ((Shards.ofStream(stream) | Shards.ofAddress(address)) & shards) != 0;
            Entry entry = entries.get(address);
            boolean excused = machine.rotted && held.damaged().contains(address);
            if (entry == null ? due && !excused : !holds(entry, stream, value)) {
                throw new Violation("Unequal replicas: " + machine + " lacks entry " + address + " of " + stream);
            }
        }));
    }

    private Scan scan(EntryStore store, Machine machine, long end) {
        List<Entry> entries = new ArrayList<>();
        List<Long> damaged = new ArrayList<>();
        for (long after = 0; after < end; ) {
            CompletableFuture<Scan> answer = new CompletableFuture<>();
            store.scan(Shards.ALL, after, end, new EntryStore.Reader<>() {
                @Override
                public void onResult(Scan scan) {
                    answer.complete(scan);
                }

                @Override
                public void onTrimmed(long through) {
                    throw new Violation("A scan met a trim");
                }

                @Override
                public void onUnreadable(StoreException failure) {
                    if (!machine.rotted) {
                        throw new Violation(machine + " cannot be read", failure);
                    }
                    answer.complete(null);
                }
            });
            Scan scan = world.await(answer);
            if (scan == null) {
                return new Scan(entries, after, damaged);
            }
            entries.addAll(scan.entries());
            damaged.addAll(scan.damaged());
            after = scan.through();
        }
        return new Scan(entries, end, damaged);
    }
}
