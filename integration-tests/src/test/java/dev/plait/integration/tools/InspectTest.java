package dev.plait.integration.tools;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.integration.process.Programs;
import dev.plait.objects.SharedList;
import dev.plait.objects.SharedMap;
import dev.plait.objects.SharedSet;
import dev.plait.objects.SharedSortedMap;
import dev.plait.objects.Update;
import dev.plait.objects.internal.tree.Tuning;
import dev.plait.runtime.Accessor;
import dev.plait.runtime.Append;
import dev.plait.runtime.Children;
import dev.plait.runtime.Codec;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.TransactionalMethod;
import dev.plait.runtime.TypeToken;
import dev.plait.runtime.View;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class InspectTest extends WithServer {
    public static class Account {
        private long balance;

        @Mutator
        public void deposit(long amount, String note) {
            balance += amount;
        }

        @Accessor
        public long balance() {
            return balance;
        }

        @TransactionalMethod
        public void depositTo(String pot, long amount) {
            Children.of(this).open(pot, Account.class).deposit(amount, "pot");
        }
    }

    enum Size {
        SMALL,
        LARGE
    }

    record Place(Size size, List<Long> path, LocalDate day, String name) {}

    sealed interface Payment {
        record Cash(BigDecimal amount) implements Payment {}

        record Card(byte[] token) implements Payment {}
    }

    record Order(
            int count,
            Instant at,
            Size size,
            Set<String> tags,
            Map<String, Double> weights,
            Optional<Order> parent,
            Payment payment,
            SortedSet<Long> ids) {}

    private static final String ORDER = """
            {"count": 2, "at": "2020-01-02T03:04:05Z", "size": "SMALL", "tags": ["a"], "weights": {"w": 1.5, "x": "NaN"}, \
            "parent": [], "payment": {"@Cash": {"amount": 1.50}}, "ids": [2, 1]}""";

    /** The last column of each line. */
    private List<String> events(String command, Object... arguments) {
        return cli.lines(command, arguments).stream()
                .map(line -> line.split("\t", -1)[3])
                .toList();
    }

    @Test
    void listsAndDeletesObjects() {
        plait.open("alice", Account.class).depositTo("holiday", 1);
        plait.open("a\u001b[2J\n\u202e", Account.class);
        SharedMap.open(plait, "ids", Long.class, String.class).set(1L, "one");

        assertThat(cli.lines("ls"))
                .containsExactly(
                        "a\\u001b[2J\\n\\u202e\t" + Account.class.getName() + "\t",
                        "alice\t" + Account.class.getName() + "\t",
                        "ids\tSharedMap\tLong");
        assertThat(cli.lines("ls", "--json", "i"))
                .containsExactly("{\"name\": \"ids\", \"type\": \"SharedMap\", \"keyTypes\": [\"Long\"]}");
        assertThat(cli.fails(1, "rm", "alice", "bob")).contains("no object 'bob'");
        assertThat(cli.lines("ls")).hasSize(3);
        cli.lines("rm", "alice", "ids");
        assertThat(plait.list("")).hasSize(1);
    }

    @Test
    void mapOfTextIsReadAndWrittenAsText() {
        SharedSortedMap<String, String> names = SharedSortedMap.open(plait, "names", String.class, String.class);
        names.set("b", "tab\tand \u001b[31m \"red\" \\");
        cli.lines("map put", "names", "a", "123");
        cli.lines("map put", "--json", "names", "\"c\\u00e9\"", "\"two\\nlines\"");
        assertThat(names).containsEntry("a", "123").containsEntry("c\u00e9", "two\nlines");
        long before = plait.address();

        assertThat(cli.lines("map get", "names", "b")).containsExactly("tab\\tand \\u001b[31m \"red\" \\");
        assertThat(cli.lines("map scan", "names", "--json", "--from", "\"b\""))
                .containsExactly(
                        "{\"key\": \"b\", \"value\": \"tab\\tand \\u001b[31m \\\"red\\\" \\\\\"}",
                        "{\"key\": \"c\\u00e9\", \"value\": \"two\\nlines\"}");
        assertThat(cli.lines("map scan", "names", "--to", "b")).containsExactly("a\t123");
        assertThat(cli.lines("map scan", "names", "--limit", 2)).hasSize(2);
        assertThat(plait.address()).as("reading writes nothing").isEqualTo(before);

        cli.lines("map delete", "names", "a");
        assertThat(names).doesNotContainKey("a");
        assertThat(cli.fails(1, "map delete", "names", "a")).contains("no key a");
        assertThat(cli.fails(1, "map get", "names", "a")).contains("no key a");
        assertThat(cli.lines("map get", "names", "a", "--at", before)).containsExactly("123");
    }

    @Test
    void whatIsPrintedCanBePutBackAndTheApplicationReadsIt() {
        SharedMap<Place, Order> orders = SharedMap.open(plait, "orders", Place.class, Order.class);
        String key = "{\"size\": \"LARGE\", \"path\": [-1, 300], \"day\": \"2020-02-29\", \"name\": \"x\"}";
        Place place = new Place(Size.LARGE, List.of(-1L, 300L), LocalDate.of(2020, 2, 29), "x");
        cli.lines("map put", "orders", key, ORDER);
        Order order = new Order(
                2,
                Instant.parse("2020-01-02T03:04:05Z"),
                Size.SMALL,
                Set.of("a"),
                Map.of("w", 1.5, "x", Double.NaN),
                Optional.empty(),
                new Payment.Cash(new BigDecimal("1.50")),
                new TreeSet<>(List.of(1L, 2L)));
        assertThat(orders.get(place)).isEqualTo(order);

        SortedSet<Long> descending = new TreeSet<>(Comparator.reverseOrder());
        descending.addAll(List.of(1L, 2L));
        Order nested = new Order(
                1,
                null,
                Size.LARGE,
                Set.of(),
                new TreeMap<>(Map.of("z", -0.0)),
                Optional.of(order),
                new Payment.Card(new byte[] {0, -1}),
                descending);
        orders.set(place, nested);
        String[] entry = cli.lines("map scan", "orders").get(0).split("\t", -1);
        assertThat(entry[0]).isEqualTo(key);
        orders.clear();
        cli.lines("map put", "orders", entry[0], entry[1]);
        assertThat(orders.get(place))
                .usingRecursiveComparison()
                .withEqualsForType(Double::equals, Double.class)
                .isEqualTo(nested);
        assertThat(orders.get(place).ids()).containsExactly(2L, 1L);
    }

    @Test
    void putRefusesWhatTheTypeCouldNotRead() {
        SharedMap<Integer, Order> orders = SharedMap.open(plait, "orders", Integer.class, Order.class);
        SharedMap.open(plait, "counts", String.class, Long.class);
        long before = plait.address();
        String[][] mistakes = {
            {"2,", "3000000000,", "Order.count"},
            {"2,", "2.5,", "Order.count"},
            {"2,", "null,", "Order.count"},
            {"01-02T", "13-02T", "type Instant"},
            {"SMALL", "small", "[SMALL, LARGE]"},
            {"[\"a\"]", "[\"a\", \"a\"]", "twice"},
            {"1.5,", "1e999,", "Order.weights[0]"},
            {"\"NaN\"", "\"1.5\"", "type Double"},
            {"[],", "{},", "Optional"},
            {"@Cash", "@Cheque", "[Cash, Card]"},
            {"[2, 1]", "[null]", "cannot hold null"},
            {"\"count\"", "\"cuont\"", "--force"},
            {"\"size\"", "\"at\"", "not JSON"},
            {"1]}", "1]", "not JSON"},
            {"1]}", "1]} 1", "more follows"}
        };
        for (String[] mistake : mistakes) {
            String value = ORDER.replaceFirst(Pattern.quote(mistake[0]), mistake[1]);
            assertThat(cli.fails(1, "map put", "orders", 1, value).replace("[Card, Cash]", "[Cash, Card]"))
                    .contains(mistake[2]);
        }
        assertThat(cli.fails(1, "map put", "orders", "3000000000", ORDER)).contains("key of type Integer");
        assertThat(cli.fails(1, "map put", "counts", "a", "\"1\"", "--force")).contains("type Long");
        assertThat(cli.fails(1, "map put", "counts", "a", "null")).contains("cannot hold null");
        assertThat(cli.fails(2, "map put", "counts", "\ufffd", "1")).contains("locale");
        assertThat(plait.address()).isEqualTo(before);

        cli.lines("map put", "orders", -1, ORDER.replace("\"count\": 2", "\"added\": [1.5]"), "--force");
        assertThat(orders.get(-1).count()).isZero();
        assertThat(cli.lines("map get", "orders", -1).get(0)).endsWith("\"added\": [1.5]}");
    }

    @Test
    void mapsThatOnlyTheApplicationCanJudgeAreLeftToIt() {
        SharedMap<String, String> indexed = SharedMap.open(plait, "indexed", String.class, String.class);
        indexed.index("length", Integer.class, String::length);
        indexed.set("a", "one");
        assertThat(cli.fails(1, "map put", "indexed", "a", "three")).contains("indexes [length]");
        assertThat(cli.fails(1, "map delete", "indexed", "a")).contains("indexes [length]");

        Codec<String> latin = new Codec<>() {
            @Override
            public byte[] encode(String text) {
                return text.getBytes(java.nio.charset.StandardCharsets.ISO_8859_1);
            }

            @Override
            public String decode(byte[] bytes) {
                return new String(bytes, java.nio.charset.StandardCharsets.ISO_8859_1);
            }
        };
        SharedMap<byte[], String> raw =
                SharedMap.openEncoded(plait, "raw", TypeToken.of(byte[].class), latin, View.remote());
        assertThat(cli.fails(1, "map put", "raw", "k", "v")).contains("own codec");
        cli.lines("map put", "raw", "k", "v", "--force");
        assertThat(raw.get(new byte[] {'k'})).isEqualTo("v");
        assertThat(cli.lines("map get", "raw", "{\"@bytes\": \"aw==\"}")).containsExactly("{\"@bytes\": \"dg==\"}");
    }

    @Test
    void historyShowsCallsOfAnObjectAndItsChildren() {
        Account alice = plait.open("alice", Account.class);
        alice.deposit(100, "pay\u001b");
        long after = plait.address();
        alice.depositTo("holiday", 5);
        plait.delete("alice");
        SharedList.open(plait, "list", String.class).add("item");

        String create = "create type=\"" + Account.class.getName() + "\" state={\"balance\": 0}";
        assertThat(events("history", "alice"))
                .containsExactly(
                        create, "deposit(100, \"pay\\u001b\")", create, "deposit(5, \"pot\")", "delete", "delete");
        assertThat(cli.lines("history", "alice", "--json", "--after", after, "--limit", 1))
                .hasSize(2)
                .last()
                .asString()
                .startsWith("{\"address\": " + (after + 1) + ", \"time\": \"20")
                .endsWith(
                        "\"name\": \"alice/holiday\", \"event\": \"call\", \"method\": \"deposit\", \"arguments\": [5, \"pot\"]}");
        assertThat(events("history", "list")).last().isEqualTo("listAppend([\"item\"])");
        assertThat(cli.fails(1, "history", "alice", "--key", "a")).contains("for maps and sets");
    }

    @Test
    void historyNamesUpdates() {
        SharedMap.open(plait, "sums", String.class, Long.class).update("a", Update.max(-2));
        SharedMap.open(plait, "rows", String.class, byte[].class).updateAndGet("a", Update.addAt(8, 1));
        assertThat(events("history", "sums")).last().isEqualTo("update key=\"a\" by=\"max(-2)\"");
        assertThat(events("history", "rows", "--key", "a")).last().isEqualTo("update key=\"a\" by=\"addAt(8, 1)\"");
    }

    @Test
    void historyOfAMapReplaysToItsContentsThroughSplitsMergesIndexesAndClears() {
        new Tuning(1500, 4).applyTo(plait);
        SharedSortedMap<Long, Long> map = SharedSortedMap.open(plait, "map", Long.class, Long.class);
        SharedSortedMap<Long, Long> other = SharedSortedMap.open(plait, "map", Long.class, Long.class);
        List<String> expected = new ArrayList<>(List.of("create type=\"SharedSortedMap\""));
        Random random = new Random(1);
        for (long i = 0; i < 400; i++) {
            long key = random.nextInt(60);
            SharedSortedMap<Long, Long> writer = random.nextBoolean() ? map : other;
            if (i == 150) {
                map.index("half", Long.class, value -> value / 2);
                other.index("half", Long.class, value -> value / 2);
            }
            if (i % 130 == 129) {
                writer.clear();
                expected.add("clear");
            } else if (random.nextInt(10) < (i % 130 < 70 ? 9 : 2) || !map.containsKey(key)) {
                writer.set(key, i);
                expected.add("put key=" + key + " value=" + i);
            } else {
                writer.remove(key);
                expected.add("remove key=" + key);
            }
        }
        map.dropIndex("half");
        map.set(7L, 7L);
        map.subMap(7L, 8L).clear();
        expected.addAll(List.of("put key=7 value=7", "clear from=7 to=8"));

        assertThat(events("history", "map")).isEqualTo(expected);
        assertThat(events("history", "map", "--key", 7))
                .isEqualTo(expected.stream()
                        .filter(event -> !event.contains("key=") || event.matches("\\w+ key=7( .*)?"))
                        .toList());
        assertThat(events("history", "map", "--calls")).anyMatch(event -> event.startsWith("nodeSplice("));
        assertThat(cli.lines("map scan", "map"))
                .isEqualTo(map.entrySet().stream()
                        .map(entry -> entry.getKey() + "\t" + entry.getValue())
                        .toList());
    }

    @Test
    void snapshotsAreMadeListedRolledBackToAndDeleted() {
        Account alice = plait.open("alice", Account.class);
        SharedMap<String, Long> map = SharedMap.open(plait, "map", String.class, Long.class);
        map.set("a", 1L);
        List<String> created = cli.lines("snapshot create", "before");
        long address = plait.snapshots().list().get(0).address();
        assertThat(created).singleElement().asString().startsWith("before\t" + address + "\t");
        assertThat(cli.lines("snapshot list")).isEqualTo(created);
        assertThat(cli.fails(1, "snapshot create", "before")).contains("already");
        alice.deposit(5, "");
        map.set("a", 2L);
        assertThat(cli.lines("map get", "map", "a", "--snapshot", "before")).containsExactly("1");

        assertThat(cli.fails(1, "rollback", "befor", "alice")).contains("no snapshot 'befor'");
        assertThat(cli.fails(1, "rollback", "before", "alice", "bob")).contains("no object 'bob'");
        assertThat(alice.balance()).isEqualTo(5);
        cli.lines("rollback", "before", "alice", "map");
        assertThat(alice.balance()).isZero();
        assertThat(map.get("a")).isEqualTo(1);
        assertThat(events("history", "map")).last().isEqualTo("rollback to=" + address);

        cli.lines("snapshot delete", "before");
        assertThat(cli.fails(1, "snapshot delete", "before")).contains("no snapshot");
    }

    @Test
    void tailShowsEveryStreamAndFollows() throws Exception {
        plait.log().append("gone", new byte[1]);
        plait.log().trim("gone", 1);
        plait.open("alice", Account.class).deposit(1, "x");
        plait.log().append(Append.to("text", "hi\u001b".getBytes(UTF_8)).and("binary", new byte[] {-1}));

        assertThat(events("log tail", "-n", 2))
                .containsExactly(
                        "deposit(1, \"x\")", "append data=\"hi\\u001b\"", "append data={\"@bytes\": \"/w==\"}");
        assertThat(events("log tail")).contains("trim through=1", "creation at=3");
        assertThat(cli.result("log tail").err()).contains("1 of these entries");

        Process tail = new ProcessBuilder(Programs.java(
                        Programs.THIS_JDK, "dev.plait.cli.Main", "log", "tail", "-f", "-n", "1", "--url", server.url()))
                .start();
        try {
            assertThat(tail.inputReader().readLine()).contains("text");
            assertThat(tail.inputReader().readLine()).contains("binary");
            plait.log().append("later", new byte[0]);
            assertThat(tail.inputReader().readLine()).contains("later");
            tail.inputReader().close();
            plait.log().append("unread", new byte[0]);
            assertThat(tail.waitFor(60, TimeUnit.SECONDS))
                    .as("it ends when its reader does")
                    .isTrue();
        } finally {
            tail.destroyForcibly();
        }
    }

    @Test
    void outputsLargerThanTheHeapAreStreamed() throws Exception {
        SharedMap<Integer, String> map = SharedMap.open(plait, "big", Integer.class, String.class);
        String value = "x".repeat(60_000);
        for (int i = 0; i < 800; i++) {
            map.set(i % 2 == 0 ? i : 800 + i, value);
        }
        for (String command : List.of("map scan", "history")) {
            List<String> line = Programs.java(Programs.THIS_JDK, "-Xmx40m", "-XX:+UseSerialGC", "dev.plait.cli.Main");
            line.addAll(List.of((command + " big --url " + server.url()).split(" ")));
            Process process = new ProcessBuilder(line)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            assertThat(process.inputReader()
                            .lines()
                            .filter(row -> row.length() > value.length())
                            .count())
                    .isEqualTo(800);
            assertThat(process.waitFor()).isZero();
        }
    }

    @Test
    void trimmedHistoryIsSaidToBeSo() throws Exception {
        start(builder -> builder.historyWindow(Duration.ZERO));
        SharedMap<String, Integer> map = SharedMap.open(plait, "map", String.class, Integer.class);
        map.set("a", 0);
        long first = plait.address();
        for (int i = 1; i < 200; i++) {
            map.set("a", i);
        }
        eventually("it is trimmed", () -> cli.result("history", "map").err().contains("has been trimmed"));
        plait.snapshots().create("kept");
        map.set("b", 1);
        assertThat(events("history", "map"))
                .doesNotContain("put key=\"a\" value=0")
                .last()
                .isEqualTo("put key=\"b\" value=1");
        Programs.Result held = cli.result("map get", "map", "a", "--at", first);
        assertThat(held.out() + held.err())
                .as("the server may still hold that version")
                .matches("(?s)0\\R|.*too old.*");
        start();
        assertThat(cli.fails(1, "map get", "map", "a", "--at", first)).contains("too old");
    }

    @Test
    void commandsWorkOnADirectoryAndMistakesNameTheirRemedy() {
        plait.open("alice", Account.class);
        SharedMap.open(plait, "map", String.class, Long.class);
        SharedSet.open(plait, "set", String.class).add("a");
        Cli local = new Cli("file:" + directory.resolve("data"));
        assertThat(local.fails(1, "ls")).contains("data");
        stop();

        local.lines("map put", "map", "a", 1);
        assertThat(local.lines("map scan", "map")).containsExactly("a\t1");
        assertThat(local.lines("history", "set")).last().asString().endsWith("add key=\"a\"");
        assertThat(local.fails(1, "map get", "alice", "a")).contains("not a map");
        assertThat(local.fails(1, "map put", "nap\u001b", "a", 1)).contains("no map 'nap\\u001b'");
        assertThat(local.fails(1, "history", "nobody")).contains("no object 'nobody'");
        assertThat(local.fails(1, "map get", "map", "a", "--at", 999)).contains("log ends");
        assertThat(local.fails(2, "map scan", "map", "--limit", -1)).contains("at least 0");
        assertThat(local.fails(2, "rollback", "before")).contains("NAME");
        assertThat(local.lines("ls")).hasSize(3);
    }
}
