package dev.plait.integration.collections;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.objects.SharedSortedMap;
import dev.plait.objects.internal.state.Catalog;
import dev.plait.objects.internal.state.InnerNode;
import dev.plait.objects.internal.state.LeafNode;
import dev.plait.objects.internal.state.Range;
import dev.plait.objects.internal.state.Span;
import dev.plait.objects.internal.state.TreeRoot;
import dev.plait.objects.internal.tree.Tuning;
import dev.plait.runtime.Children;
import dev.plait.runtime.CollectionSupport;
import dev.plait.runtime.Plait;
import dev.plait.runtime.Ref;
import dev.plait.runtime.TypeToken;
import dev.plait.runtime.View;
import dev.plait.server.PlaitServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** A store for one test, with clients whose trees are deep after a few keys. */
final class Store implements AutoCloseable {
    /** Three or four small entries to a leaf. */
    static final Tuning SMALL = new Tuning(1100, 4);

    enum Kind {
        EMBEDDED,
        LOCAL_VIEWS,
        REMOTE_VIEWS
    }

    final View view;
    final Plait plait;

    private final PlaitServer server;
    private final Tuning tuning;
    private final List<Plait> clients = new ArrayList<>();

    Store(Kind kind, Path directory, Tuning tuning) {
        this.server = kind == Kind.EMBEDDED
                ? null
                : PlaitServer.builder()
                        .data(directory)
                        .listen("127.0.0.1:0")
                        .sync(false)
                        .start();
        this.view = kind == Kind.LOCAL_VIEWS ? View.local() : View.remote();
        this.tuning = tuning;
        this.plait = client();
    }

    static Store embedded(Tuning tuning) {
        return new Store(Kind.EMBEDDED, null, tuning);
    }

    /** Another client or, where the store is embedded, the only one. */
    Plait client() {
        if (server != null || clients.isEmpty()) {
            Plait client = Plait.connect(server == null ? "mem:" : server.url());
            tuning.applyTo(client);
            clients.add(client);
        }
        return clients.get(clients.size() - 1);
    }

    /** A new handle, with hints of its own. */
    SharedSortedMap<Integer, String> sorted(Plait client, String name) {
        return SharedSortedMap.open(client, name, Integer.class, String.class, view);
    }

    /** The leaves of a sorted map's entries, in order. It checks the tree's invariants on the way. */
    List<LeafNode.Load> leaves(String name) {
        CollectionSupport support = plait.collectionSupport();
        TreeRoot root =
                support.open(name, TreeRoot.OfSortedMap.class, view, support.keyFormat(TypeToken.of(Integer.class)));
        List<LeafNode.Load> leaves = new ArrayList<>();
        plait.snapshot(() -> {
            Catalog.Top top = root.catalog().entries();
            walk(Children.of(root), top.slot().node(), top.height(), Range.ALL, leaves);
        });
        return leaves;
    }

    private void walk(Children children, Ref node, int height, Range range, List<LeafNode.Load> leaves) {
        if (height == 0) {
            LeafNode leaf = children.get(node, LeafNode.class);
            leaves.add(leaf.load());
            assertThat(leaf.count(range)).isEqualTo(leaf.load().count());
            return;
        }
        Span span = children.get(node, InnerNode.class).span();
        assertThat(span.height()).isEqualTo(height);
        assertThat(span.size()).isBetween(2, tuning.fanOut());
        assertThat(span.slots().get(0).low()).isEqualTo(range.low());
        assertThat(span.high()).isEqualTo(range.high());
        for (int i = 0; i < span.size(); i++) {
            assertThat(span.rangeOf(i).isEmpty()).isFalse();
            walk(children, span.slots().get(i).node(), height - 1, span.rangeOf(i), leaves);
        }
    }

    /** Runs the work outside the calling thread's transaction. */
    static void elsewhere(Runnable work) {
        CompletableFuture.runAsync(work, task -> new Thread(task).start()).join();
    }

    static void inParallel(int threads, IntConsumer work) {
        CompletableFuture.allOf(IntStream.range(0, threads)
                        .mapToObj(
                                i -> CompletableFuture.runAsync(() -> work.accept(i), task -> new Thread(task).start()))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
    }

    /** The keys from zero up, that far apart, each with itself as text. */
    static NavigableMap<Integer, String> numbers(int count, int step) {
        NavigableMap<Integer, String> entries = new TreeMap<>();
        IntStream.range(0, count).forEach(i -> entries.put(i * step, "" + i * step));
        return entries;
    }

    @Override
    public void close() {
        clients.forEach(Plait::close);
        if (server != null) {
            server.close();
        }
    }
}
