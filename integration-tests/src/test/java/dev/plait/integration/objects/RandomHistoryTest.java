package dev.plait.integration.objects;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.integration.objects.SerialOrder.Kind;
import dev.plait.integration.objects.SerialOrder.Run;
import dev.plait.integration.objects.SerialOrder.Step;
import dev.plait.objects.SharedMap;
import dev.plait.runtime.Accessor;
import dev.plait.runtime.ConflictKey;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.MutatorAccessor;
import dev.plait.runtime.Plait;
import dev.plait.runtime.StreamItem;
import dev.plait.runtime.Transaction;
import dev.plait.server.PlaitServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Random calls and transactions from many threads, checked for strict serializability and opacity. */
class RandomHistoryTest {
    private static final int OBJECTS = 3;
    private static final int MAP = 2;
    private static final int KEYS = 3;
    private static final int THREADS = 9;
    private static final int ROUNDS = Integer.getInteger("plait.history.rounds", 250);
    private static final List<Kind> READS = List.of(Kind.READ, Kind.READ_ALL);
    private static final List<Kind> CALLS = List.of(Kind.READ, Kind.READ_ALL, Kind.APPEND, Kind.SWAP);
    private static final Pattern TEXT = Pattern.compile("<run (\\d+)\\.");

    static class Notes {
        private final Map<Integer, String> texts = new TreeMap<>();

        @Accessor
        String read(@ConflictKey int key) {
            return texts.getOrDefault(key, "");
        }

        @Accessor
        String readAll() {
            return String.join("", texts.values());
        }

        @Mutator
        void append(@ConflictKey int key, String text) {
            texts.merge(key, text, String::concat);
        }

        @Mutator
        void appendWithoutKey(int key, String text) {
            append(key, text);
        }

        @MutatorAccessor
        String swap(@ConflictKey int key, String text) {
            String old = read(key);
            texts.put(key, text);
            return old;
        }
    }

    private final AtomicLong ticks = new AtomicLong();
    private final Queue<Run> runs = new ConcurrentLinkedQueue<>();

    @Test
    void clientsOfAServer(@TempDir Path directory) throws Exception {
        try (PlaitServer server = Fixtures.server(directory);
                Plait one = Plait.connect(server.url());
                Plait two = Plait.connect(server.url());
                Plait three = Plait.connect(server.url())) {
            runAndCheck(List.of(one, two, three));
        }
    }

    @Test
    void threadsOfAnEmbeddedStore() throws Exception {
        try (Plait plait = Plait.connect("mem:")) {
            runAndCheck(List.of(plait));
        }
    }

    @Test
    void checkerNoticesEachAnomaly() {
        Step append = new Step(Kind.APPEND, 0, 0, "a", null);
        Step readNothing = new Step(Kind.READ, 0, 0, null, "");
        Run write = new Run(1, 1, 2, true, List.of(append));
        Run staleRead = new Run(2, 3, 4, true, List.of(readNothing));
        Run lostUpdate = new Run(2, 0, 4, true, List.of(readNothing, append));
        Run tornRead = new Run(2, 0, 4, false, List.of(readNothing, new Step(Kind.READ, 0, 0, null, "a")));
        Run lateWrite = new Run(2, 3, 4, true, List.of(append));
        assertRefused(List.of(write, staleRead), Map.of(1L, 1L), "No state");
        assertRefused(List.of(write, tornRead), Map.of(1L, 1L), "No state");
        assertRefused(List.of(write, lostUpdate), Map.of(1L, 1L, 2L, 2L), "explains its reads");
        assertRefused(List.of(write, lateWrite), Map.of(1L, 2L, 2L, 1L), "real time");
        assertRefused(List.of(write), Map.of(), "not in the log");
    }

    private static void assertRefused(List<Run> history, Map<Long, Long> addresses, String why) {
        assertThatThrownBy(() -> SerialOrder.check(history, addresses, KEYS)).hasMessageContaining(why);
    }

    private void runAndCheck(List<Plait> clients) throws Exception {
        Fixtures.inParallel(THREADS, thread -> {
            Worker worker = new Worker(clients.get(thread % clients.size()), new Random(thread));
            for (int round = 0; round < ROUNDS; round++) {
                worker.round();
            }
        });
        assertThat(runs).as("refused attempts").anyMatch(run -> !run.committed());
        SerialOrder.check(List.copyOf(runs), addresses(clients.get(0)), KEYS);
    }

    /** Where each run's text first appears in the log. A map's later entries repeat it. */
    private static Map<Long, Long> addresses(Plait plait) {
        Map<Long, Long> addresses = new HashMap<>();
        for (String stream : plait.log().streams("object:", "", 1000)) {
            long tail = plait.log().tail(stream);
            for (long after = 0; after < tail; ) {
                for (StreamItem item : plait.log().read(stream, after, 1000)) {
                    TEXT.matcher(new String(item.data(), ISO_8859_1))
                            .results()
                            .forEach(text -> addresses.merge(Long.valueOf(text.group(1)), item.address(), Math::min));
                    after = item.address();
                }
            }
        }
        return addresses;
    }

    private final class Worker {
        private final Plait plait;
        private final Random random;
        private final List<Notes> notes;
        private final SharedMap<Integer, String> map;
        private List<Step> steps;
        private long id;

        Worker(Plait plait, Random random) {
            this.plait = plait;
            this.random = random;
            this.notes = List.of(plait.open("0", Notes.class), plait.open("1", Notes.class));
            this.map = SharedMap.open(plait, "" + MAP, Integer.class, String.class);
        }

        void round() {
            long start = ticks.incrementAndGet();
            steps = null;
            switch (random.nextInt(4)) {
                case 0, 1 -> {
                    begin(start);
                    step(CALLS, false);
                }
                case 2 ->
                    plait.snapshot(() -> {
                        begin(start);
                        someSteps(READS);
                    });
                default ->
                    plait.transact(() -> {
                        begin(start);
                        someSteps(CALLS);
                        if (random.nextInt(4) == 0) {
                            nest();
                        }
                    });
            }
            runs.add(new Run(id, start, ticks.incrementAndGet(), true, steps));
        }

        private void begin(long start) {
            if (steps != null) {
                runs.add(new Run(id, start, ticks.incrementAndGet(), false, steps));
            }
            steps = new ArrayList<>();
            id = ticks.incrementAndGet();
        }

        private void nest() {
            steps.add(new Step(Kind.SAVEPOINT, 0, 0, null, null));
            try (Transaction inner = plait.begin()) {
                someSteps(CALLS);
                if (random.nextBoolean()) {
                    inner.commit();
                } else {
                    steps.add(new Step(Kind.ROLL_BACK, 0, 0, null, null));
                }
            }
            someSteps(CALLS);
        }

        private void someSteps(List<Kind> kinds) {
            for (int left = 1 + random.nextInt(4); left > 0; left--) {
                step(kinds, true);
                // Others get to move the views past this snapshot.
                LockSupport.parkNanos(random.nextInt(100_000));
            }
        }

        private void step(List<Kind> kinds, boolean inTransaction) {
            Kind kind = kinds.get(random.nextInt(kinds.size()));
            int object = random.nextInt(OBJECTS);
            int key = random.nextInt(KEYS);
            String text = "<run " + id + "." + steps.size() + ">";
            String seen = object == MAP
                    ? onMap(kind, key, text)
                    : onNotes(notes.get(object), kind, key, text, !inTransaction && random.nextBoolean());
            steps.add(new Step(kind, object, key, text, Objects.requireNonNullElse(seen, "")));
        }

        private String onMap(Kind kind, int key, String text) {
            return switch (kind) {
                case READ -> map.get(key);
                case READ_ALL -> String.join("", map.values());
                case APPEND -> map.merge(key, text, String::concat);
                default -> map.put(key, text);
            };
        }

        private String onNotes(Notes object, Kind kind, int key, String text, boolean async) {
            return switch (kind) {
                case READ -> object.read(key);
                case READ_ALL -> object.readAll();
                case APPEND -> {
                    if (random.nextInt(4) == 0) {
                        object.appendWithoutKey(key, text);
                    } else {
                        object.append(key, text);
                    }
                    yield null;
                }
                default ->
                    async ? plait.callAsync(object, o -> o.swap(key, text)).join() : object.swap(key, text);
            };
        }
    }
}
