package dev.plait.objects.internal.tree;

import static java.util.Objects.requireNonNull;

import dev.plait.objects.internal.Moment;
import dev.plait.objects.internal.state.Catalog;
import dev.plait.objects.internal.state.InnerNode;
import dev.plait.objects.internal.state.LeafNode;
import dev.plait.objects.internal.state.Range;
import dev.plait.objects.internal.state.Slot;
import dev.plait.objects.internal.state.TreeRoot;
import dev.plait.runtime.Children;
import dev.plait.runtime.CollectionSupport;
import dev.plait.runtime.KeyFormat;
import dev.plait.runtime.Plait;
import dev.plait.runtime.Ref;
import dev.plait.runtime.TrimmedException;
import dev.plait.runtime.ValueFormat;
import dev.plait.runtime.View;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One client's handle on a collection's root, and through it on the nodes of all its trees. */
public final class Forest {
    private static final int MAX_SNAPSHOTS = 16;
    private static final AtomicLong IDS = new AtomicLong();
    private static final int OPEN_LEAVES = 1024;

    final Plait plait;
    final CollectionSupport support;
    final ValueFormat<?> values;
    public final TreeRoot root;
    final Children children;
    final Tuning tuning;
    final long id = IDS.incrementAndGet();

    private final String name;
    private final View view;
    private final Tree entries;

    /** Spares most calls the making of a proxy. A race only loses an entry. */
    private final @Nullable OpenLeaf[] openLeaves = new OpenLeaf[OPEN_LEAVES];

    private record OpenLeaf(long revision, LeafNode leaf) {}

    public Forest(
            Plait plait,
            String name,
            Class<? extends TreeRoot> kind,
            KeyFormat<?> keys,
            ValueFormat<?> values,
            View view) {
        this.values = values;
        this.plait = plait;
        this.name = name;
        this.view = view.preferRemote();
        this.support = plait.collectionSupport();
        this.root = support.open(name, kind, this.view, keys);
        this.children = Children.of(root);
        this.tuning = Tuning.of(plait);
        this.entries = new Tree(this, Catalog.ENTRIES);
        if (!inTransaction() && !view.isHistorical()) {
            entries.prepare();
        }
    }

    public Plait plait() {
        return plait;
    }

    public String name() {
        return name;
    }

    public Tree entries() {
        return entries;
    }

    /** A new handle, with no routes yet. */
    public Tree indexTree(long indexId) {
        return new Tree(this, indexId);
    }

    /** In a transaction this is a read, so the commit depends on it. */
    public Catalog catalog() {
        return root.catalog();
    }

    /** The same, for callers that something else protects from a change. */
    public Catalog peek() {
        return support.withoutConflicts(root::catalog);
    }

    public void update(Catalog catalog) {
        root.update(catalog);
    }

    /** The top of a new, empty tree. */
    public Catalog.Top newTree(boolean indexed) {
        return new Catalog.Top(new Slot(Range.ALL.low(), children.create(new LeafNode()), indexed), 0);
    }

    public boolean inTransaction() {
        return support.currentTransaction() != null;
    }

    public View viewAt(long address) {
        return view.isRemote() ? View.at(address) : View.at(address).locally();
    }

    public boolean isHistorical() {
        return view.isHistorical();
    }

    public Moment now() {
        return Moment.now(plait, view);
    }

    /** Runs reads on one snapshot, which is that of the thread's transaction if it has one. */
    @SuppressWarnings("NullAway") // It does not see that the result may be null.
    public <R extends @Nullable Object> R consistently(Supplier<R> body) {
        // A transaction's first read brings its snapshot along, which saves a round trip.
        for (int attempt = 1; !view.isHistorical() && !inTransaction(); attempt++) {
            try {
                return plait.<R, RuntimeException>snapshot(body::get);
            } catch (TrimmedException e) {
                // The present is never too old: a short history window has overtaken this call's own snapshot.
                if (attempt == MAX_SNAPSHOTS) {
                    throw e;
                }
            }
        }
        return body.get();
    }

    /**
     * Runs a transaction whose body never reads what it has written. Unless it joins another, its first run can then
     * write where the hints say without checking them: a wrong one costs only that run.
     */
    public void transactBlindly(Runnable body) {
        AtomicBoolean first = new AtomicBoolean(!inTransaction());
        plait.transact(() -> {
            if (first.getAndSet(false)) {
                requireNonNull(Visits.current(this)).trustsHints = true;
            }
            body.run();
        });
    }

    LeafNode leaf(Ref ref) {
        int slot = (int) ref.revision() & (OPEN_LEAVES - 1);
        OpenLeaf open = openLeaves[slot];
        if (open != null && open.revision == ref.revision()) {
            return open.leaf;
        }
        LeafNode leaf = children.get(ref, LeafNode.class);
        // A historical proxy holds on to its state, beyond the reach of the client's limit on memory.
        if (!view.isHistorical()) {
            openLeaves[slot] = new OpenLeaf(ref.revision(), leaf);
        }
        return leaf;
    }

    InnerNode inner(Ref ref) {
        return children.get(ref, InnerNode.class);
    }
}
