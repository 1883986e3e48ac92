package dev.plait.integration.tools;

import static dev.plait.integration.tools.App.call;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.plait.runtime.Accessor;
import dev.plait.runtime.Deployments.Deployment;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.Plait;
import dev.plait.runtime.TypeToken;
import dev.plait.runtime.View;
import dev.plait.server.PlaitServer;
import dev.plait.server.internal.Addresses;
import dev.plait.server.internal.PortBlock;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DeployTest extends WithServer {
    private static final String TILL = """
            public class Till {
              private static final java.math.BigDecimal RATE = new java.math.BigDecimal("1.5");
              public record Item(String name, long price) implements Comparable<Item> {
                public int compareTo(Item other) { return name.compareTo(other.name); }
              }
              private final TreeSet<Item> items = new TreeSet<>();
              private long total = 0;
              @Mutator public void sell(String name, long price) { items.add(new Item(name, price)); total += price; }
              @Accessor public long total() { return total; }
              @Accessor public String first() { return items.first().name(); }
              @Accessor public double gross() { return RATE.doubleValue() * total; }
              @Accessor public String where() { return getClass().getClassLoader().getName(); }
              @Accessor @Unchecked public void leaveTrace() {
                System.getProperties().put("plait.test.loader", new java.lang.ref.WeakReference<>(getClass().getClassLoader()));
              }
              // more
            }
            """;

    public record Note(String text) {}

    public static class Box<T> {
        private final List<T> items = new ArrayList<>();

        @Mutator
        public void add(T item) {
            items.add(item);
        }

        @Accessor
        public T last() {
            return items.get(items.size() - 1);
        }
    }

    private App till(String old, String replacement) throws IOException {
        assertThat(TILL).contains(old);
        return App.compile(directory, "shop-1.0-SNAPSHOT.jar", TILL.replace(old, replacement));
    }

    private Object remote(App app) throws ClassNotFoundException {
        return plait.open("till", app.type("Till"), View.remote());
    }

    @Test
    void deployedClassRunsOnTheServerAlsoAfterARestartUntilItIsRemoved() throws Exception {
        App app = till("", "");
        assertThatThrownBy(() -> remote(app)).hasMessageContaining("plait deploy");

        assertThat(cli.lines("deploy", app.jar()))
                .singleElement()
                .asString()
                .startsWith("shop\tversion 1\t")
                .endsWith("\tshop.Till");
        long address = plait.address();
        assertThat(cli.lines("deploy", app.jar())).isEqualTo(cli.lines("deployment list"));
        assertThat(plait.address()).as("the same again writes nothing").isEqualTo(address);

        Object till = remote(app);
        call(till, "sell", "tea", 4L);
        assertThat(plait.<Object, RuntimeException>transact(() -> {
                    call(till, "sell", "jam", 3L);
                    return call(till, "total");
                }))
                .isEqualTo(7L);
        assertThat(call(till, "where")).isEqualTo("shop");
        assertThat(plait.statistics().entriesPlayed()).isZero();

        start();
        assertThat(call(remote(app), "first")).isEqualTo("jam");
        assertThat(cli.lines("deployment list", "--json").get(0))
                .contains("\"version\": 1,", "\"classes\": [\"shop.Till\"]");
        assertThat(cli.fails(1, "deploy", "--name", "other", app.jar())).contains("already in the deployment 'shop'");
        cli.lines("deployment remove", "shop");
        assertThat(cli.fails(1, "deployment remove", "shop")).contains("no deployment 'shop'");
        assertThat(plait.log().streams("object.code:", "", 10)).isEmpty();
        Object still = plait.open("till", app.type("Till"));
        eventually("the class is gone", () -> catchThrowable(() -> remote(app)) != null);
        assertThat(call(still, "total")).isEqualTo(7L);
    }

    @Test
    void newVersionServesOldAndNewClientsAndLetsTheOldLoaderGo() throws Exception {
        App old = till("", "");
        App next = till("// more", """
                private int refunds = 7;
                private static final List<String> REASONS = List.of("broken");
                @Mutator public void refund(long price) { total -= price; refunds++; }
                @Accessor public int refunds() { return refunds + REASONS.size(); }
                """);
        plait.deployments().deploy("shop", List.of(old.jar()));
        Object before = remote(old);
        call(before, "sell", "tea", 4L);
        call(before, "leaveTrace");
        WeakReference<?> loader = (WeakReference<?>) System.getProperties().remove("plait.test.loader");
        assertThatThrownBy(() -> remote(next)).hasMessageContaining("lacks a method, field or class of this client's");

        assertThat(plait.deployments().deploy("shop", List.of(next.jar())).version())
                .isEqualTo(2);
        Object after = remote(next);
        call(after, "refund", 1L);
        assertThat(call(after, "refunds")).isEqualTo(9);
        assertThat(call(before, "total")).isEqualTo(3L);
        assertThat(plait.log().streams("object.code:", "", 10)).hasSize(1);
        eventually("the old loader is collected", () -> {
            System.gc();
            return loader.get() == null;
        });
    }

    @Test
    void clientWhoseCodeWouldAnswerDifferentlyIsToldWhere() throws Exception {
        App deployed = till("", "");
        plait.deployments().deploy("shop", List.of(deployed.jar()));
        call(remote(deployed), "sell", "tea", 4L);

        Object other = remote(till("return total;", "return -total;"));
        assertThatThrownBy(() -> call(other, "total"))
                .hasMessageContaining("differs from this client's in the accessor total");
        assertThat(call(other, "first")).isEqualTo("tea");
        assertThatThrownBy(() -> remote(till("total += price", "total += 2 * price")))
                .hasMessageContaining("the mutator sell");
        assertThatThrownBy(() -> remote(till("\"1.5\"", "\"1.6\""))).hasMessageContaining("the field RATE");
        assertThatThrownBy(() -> remote(till("total = 0", "total = 5"))).hasMessageContaining("the field total");
        assertThatThrownBy(() -> remote(till("name.compareTo(other.name)", "other.name.compareTo(name)")))
                .hasMessageContaining("the class Item");
    }

    @Test
    void packagingMakesNoDifferenceToWhatIsCompared() throws Exception {
        String till =
                "public class Till { @Accessor public long total() { return shop.util.Fees.flat() + org.tax.Tax.flat(); } }";
        String fees = "package shop.util; public class Fees { public static long flat() { return 1; } }";
        String tax = "package org.tax; public class Tax { public static long flat() { return 2; } }";
        App app = App.compile(directory, "shop.jar", till, fees, tax);
        plait.deployments().deploy("shop", app.unpacked().type("Till"));
        assertThat(call(remote(app), "total")).isEqualTo(3L);
        assertThat(call(remote(app.unpacked()), "total")).isEqualTo(3L);
        Object other = remote(App.compile(directory, "shop.jar", till, fees.replace("1", "5"), tax));
        assertThatThrownBy(() -> call(other, "total")).hasMessageContaining("the accessor total");
    }

    @Test
    void classesOfThisProgramAreDeployedWithTheirTypeArguments() {
        TypeToken<Box<Map<String, List<? extends Note>[]>>> nested = new TypeToken<>() {};
        plait.deployments().deploy("boxes", Box.class);
        Box<int[]> numbers = plait.open("numbers", new TypeToken<Box<int[]>>() {}, View.remote());
        numbers.add(new int[] {1, 2});
        assertThat(numbers.last()).containsExactly(1, 2);
        assertThatThrownBy(() -> plait.open("notes", nested, View.remote()))
                .hasMessageContaining("lacks " + Note.class.getName());

        Deployment deployment = plait.deployments().deploy("boxes", Box.class, Note.class);
        assertThat(deployment.classes()).containsExactly(Box.class.getName());
        assertThat(deployment.bytes()).as("without what only the test uses").isLessThan(50_000);
        Box<Map<String, List<? extends Note>[]>> notes = plait.open("notes", nested, View.remote());
        @SuppressWarnings({"unchecked", "rawtypes"})
        List<? extends Note>[] lists = new List[] {List.of(new Note("hello"))};
        notes.add(Map.of("a", lists));
        assertThat(notes.last().get("a")[0].get(0)).isEqualTo(new Note("hello"));
        assertThat(plait.statistics().entriesPlayed()).isZero();
        assertThatThrownBy(() -> plait.deployments().deploy("jdk", String.class))
                .hasMessageContaining("part of the JDK");
    }

    @Test
    void serverCheckpointsAndTrimsAnObjectThatNobodyReadsOnceItHasTheClass() throws Exception {
        start(builder -> builder.historyWindow(Duration.ZERO));
        App app = till("", "");
        Object till = plait.open("till", app.type("Till"));
        for (int i = 0; i < 300; i++) {
            call(till, "sell", "tea", 1L);
        }
        Thread.sleep(2500);
        assertThat(isTrimmed("object:till")).isFalse();

        plait.deployments().deploy("shop", List.of(app.jar()));
        eventually("it is trimmed", () -> isTrimmed("object:till"));
        assertThat(call(till, "total")).isEqualTo(300L);
    }

    @Test
    void badJarsChangeNothing() throws Exception {
        App app = App.compile(
                directory,
                "app.jar",
                "public class Cart { private long sum; @Mutator public void add(long n) { sum += org.tax.Tax.on(n); } @Accessor public long sum() { return sum; } }",
                "public class Held { private org.tax.Tax tax; @Accessor public int one() { return 1; } }",
                "public class Timed { private long at; @Mutator public void touch() { at = System.nanoTime(); } }",
                "public class Broken { static int n = Integer.parseInt(\"x\"); @Accessor public int n() { return n; } }",
                "package org.tax; public class Tax { public static long on(long n) { return 2 * n; } }");
        byte[] cart = app.file("shop/Cart.class");
        byte[] newer = cart.clone();
        newer[7] = 44 + 70;
        byte[] whole = Files.readAllBytes(app.jar());
        byte[] flipped = whole.clone();
        flipped[200] ^= 4;
        Path tax = jarOf("org/tax/Tax.class", app.file("org/tax/Tax.class"));

        assertRefused("no file", directory.resolve("absent.jar"));
        assertRefused("is a directory", directory);
        assertRefused("is not a jar", Files.writeString(directory.resolve("text.jar"), "hello"));
        assertRefused("is not a jar", Files.write(directory.resolve("empty.jar"), new byte[0]));
        assertRefused("cut short", Files.write(directory.resolve("cut.jar"), Arrays.copyOf(whole, whole.length / 2)));
        assertRefused("damaged", Files.write(directory.resolve("flipped.jar"), flipped));
        assertRefused("has a method marked @Accessor", tax);
        assertRefused("shop.Cart needs org.tax.Tax", jarOf("shop/Cart.class", cart));
        assertRefused("shop.Held needs org.tax.Tax", jarOf("shop/Held.class", app.file("shop/Held.class")));
        assertRefused("compiled for Java 70", jarOf("shop/Cart.class", newer));
        assertRefused("no class file", jarOf("shop/Cart.class", Arrays.copyOf(cart, 40)));
        assertRefused("plain jar", jarOf("BOOT-INF/classes/shop/Cart.class", cart));
        assertRefused("32 MiB in one file", jarOf("zeros", new byte[(32 << 20) + 1]));
        assertThat(cli.fails(1, "deploy", app.jar()))
                .contains("Timed.touch(Timed.java:2)", "shop.Broken cannot be loaded: java.lang.NumberFormatException");
        assertThat(cli.fails(1, "deploy", "--class", "Cart", app.jar())).contains("There is no class Cart");
        assertThat(cli.fails(1, "deploy", "--name", "a b", app.jar())).contains("name takes");
        assertThat(plait.address()).isZero();

        cli.lines("deploy", "--name=app", jarOf("shop/Cart.class", cart), tax);
        cli.lines("deploy", "--class", "shop.Cart", app.jar());
        Object remote = plait.open("cart", app.type("Cart"), View.remote());
        call(remote, "add", 4L);
        assertThat(call(remote, "sum")).isEqualTo(8L);
    }

    private Path jarOf(String path, byte[] content) throws IOException {
        return App.pack(Files.createTempFile(directory, "one", ".jar"), Map.of(path, content));
    }

    private void assertRefused(String message, Path jar) {
        assertThat(cli.fails(1, "deploy", jar)).contains(message);
    }

    @Test
    void concurrentLargeDeploymentsEachLandWholeAndLeaveNothingBehind() throws Exception {
        App app = till("", "");
        List<Callable<Long>> deploys = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            byte[] noise = new byte[2_500_000];
            new Random(i).nextBytes(noise);
            List<Path> jars = List.of(app.jar(), jarOf("noise", noise));
            deploys.add(() -> plait.deployments().deploy("shop", jars).version());
        }
        ExecutorService threads = Executors.newCachedThreadPool();
        List<Long> versions = new ArrayList<>();
        for (Future<Long> done : threads.invokeAll(deploys)) {
            versions.add(done.get());
        }
        threads.shutdown();
        assertThat(versions).containsExactlyInAnyOrder(1L, 2L, 3L, 4L);
        assertThat(plait.log().streams("object.code:", "", 10)).hasSize(1);
        assertThat(call(remote(app), "where")).isEqualTo("shop");
    }

    @Test
    void nodeThatIsNotAllowedRunsNothingAndNamesTheFlag() throws Exception {
        App app = till("", "");
        stop();
        new Cli("file:" + directory.resolve("data")).lines("deploy", app.jar());
        start(builder -> builder.allowDeploy(false));
        assertThat(cli.fails(1, "deploy", app.jar())).contains("--allow-deploy");
        assertThatThrownBy(() -> remote(app)).hasMessageContaining("--allow-deploy");
        start();
        assertThat(call(remote(app), "where")).isEqualTo("shop");

        assertThat(Stream.of("127.0.0.1:1", "localhost:1", "[::1]:1"))
                .allMatch(text -> Addresses.isLoopback(Addresses.parse(text)));
        assertThat(Stream.of("0.0.0.0:1", "[::]:1", "192.0.2.1:1"))
                .noneMatch(text -> Addresses.isLoopback(Addresses.parse(text)));
    }

    @Test
    void everyNodeOfAClusterRunsTheClassAndSoDoesOneThatJoinsLater() throws Exception {
        stop();
        List<PortBlock> ports = Stream.generate(PortBlock::take).limit(3).toList();
        List<String> addresses =
                ports.stream().map(block -> "127.0.0.1:" + block.first()).toList();
        List<PlaitServer> nodes = new ArrayList<>();
        IntFunction<PlaitServer> launch = i -> PlaitServer.builder()
                .data(directory.resolve("node" + i))
                .sync(false)
                .listen(addresses.get(i))
                .seeds(addresses.get(0), addresses.get(1))
                .launch();
        try {
            nodes.add(launch.apply(0));
            nodes.add(launch.apply(1));
            assertThat(nodes.get(0).awaitReady() && nodes.get(1).awaitReady()).isTrue();
            try (Plait first = Plait.connect(nodes.get(0).url())) {
                first.deployments().deploy("boxes", Box.class);
            }
            nodes.add(launch.apply(2));
            assertThat(nodes.get(2).awaitReady()).isTrue();
            new Cli(nodes.get(2).url()).lines("node remove", addresses.get(0));
            // Clients spread their calls over an object's replicas.
            for (int i = 0; i < 24; i++) {
                try (Plait client = Plait.connect(nodes.get(1 + i % 2).url())) {
                    Box<Integer> box = client.open("box" + i, new TypeToken<Box<Integer>>() {}, View.remote());
                    box.add(i);
                    assertThat(box.last()).isEqualTo(i);
                }
            }
        } finally {
            nodes.parallelStream().forEach(PlaitServer::close);
            ports.forEach(PortBlock::close);
        }
    }
}
