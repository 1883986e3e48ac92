package dev.plait.txn.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.plait.txn.Index;
import dev.plait.txn.Keyspace;
import dev.plait.txn.TableDefinitionException;
import dev.plait.txn.internal.Settings;
import java.util.IdentityHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The declared tables and indexes of a database, by their definitions. It is immutable. */
public final class Schema {
    private final IdentityHashMap<Keyspace<?, ?>, Bound<?>> bound = new IdentityHashMap<>();
    private final Settings settings;

    /** Takes the way to a name's tree. An index that gets null cannot be used. */
    public Schema(Settings settings, Function<Keyspace<?, ?>, @Nullable Shelf> shelves) {
        this.settings = settings;
        for (Keyspace<?, ?> keyspace : settings.declared()) {
            Shelf shelf = shelves.apply(keyspace);
            if (shelf != null) {
                bind(keyspace, shelf);
            }
        }
    }

    private <R extends Record> void bind(Keyspace<?, R> keyspace, Shelf shelf) {
        Bound<R> table = keyspace instanceof Index<?, R> index ? find(index.table()) : null;
        Bound<R> joined = new Bound<>(keyspace, shelf, table, settings.plait().collectionSupport());
        if (table != null) {
            table.indexes.add(joined);
            table.indexKeysAreImmutable &= joined.keys.isImmutable();
        }
        bound.put(keyspace, joined);
    }

    @SuppressWarnings("unchecked") // It was bound with that very row type.
    <R extends Record> Bound<R> find(Keyspace<?, R> keyspace) {
        Bound<?> found = bound.get(keyspace);
        if (found == null) {
            throw unknown(requireNonNull(keyspace, "table"));
        }
        return (Bound<R>) found;
    }

    private TableDefinitionException unknown(Keyspace<?, ?> keyspace) {
        return new TableDefinitionException(
                settings.declared().contains(keyspace)
                        ? "The owner of " + settings.label() + " has not built " + keyspace
                                + ". Declare it there too, or take over."
                        : keyspace + " was not declared when " + settings.label()
                                + " was opened. Give this very object to declare(...).");
    }
}
