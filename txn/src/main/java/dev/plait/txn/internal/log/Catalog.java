package dev.plait.txn.internal.log;

import static java.util.Objects.requireNonNull;

import dev.plait.txn.Index;
import dev.plait.txn.Keyspace;
import dev.plait.txn.Table;
import dev.plait.txn.TableDefinitionException;
import dev.plait.txn.internal.Settings;
import dev.plait.txn.internal.codec.Definitions;
import dev.plait.txn.internal.codec.Input;
import dev.plait.txn.internal.codec.Output;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * The stored tables and indexes. Ids are never used twice.
 *
 * @param nextId the id of the next table or index
 * @param items by name
 */
public record Catalog(int nextId, Map<String, Item> items) {
    static final Catalog EMPTY = new Catalog(1, Map.of());

    /** A table or index. An index is not {@code ready} until it has an entry for every row. */
    record Item(int id, String definition, boolean ready) {}

    /** Refuses declarations that would read the stored bytes wrongly. */
    void checkReadableBy(Settings settings) {
        for (Keyspace<?, ?> keyspace : settings.declared()) {
            Item stored = items.get(keyspace.name());
            String declared = Definitions.describe(keyspace);
            if (stored != null && stored.ready && !Definitions.fits(stored.definition, declared)) {
                throw new TableDefinitionException(keyspace + " of " + settings.label() + " is stored as\n  "
                        + stored.definition + "\nbut is declared as\n  " + declared + "\nDeclare it as it is stored. To"
                        + " change it, declare one of another name, "
                        + (keyspace instanceof Table ? "copy the rows, " : "") + "and drop the old one.");
            }
        }
    }

    /** The catalog once a process with these settings owns the database, before it builds the new indexes.
     *
     * @param firstUnseenId what has this id or a later one was made after the process opened, and is not what it drops
     */
    Catalog ownedBy(Settings settings, int firstUnseenId) {
        Predicate<String> dropped = name ->
                settings.dropped().contains(name) && items.containsKey(name) && items.get(name).id < firstUnseenId;
        checkReadableBy(settings);
        Map<String, Item> next = new TreeMap<>(items);
        next.keySet()
                .removeIf(name ->
                        dropped.test(name) || dropped.test(tableOf(name)) || !requireNonNull(items.get(name)).ready);
        List<String> declared = settings.declared().stream().map(Keyspace::name).toList();
        for (String name : next.keySet()) {
            if (declared.contains(tableOf(name)) && !declared.contains(name)) {
                throw new TableDefinitionException("The index '" + name + "' of " + settings.label() + " is stored but"
                        + " not declared, so writes would not keep it. Declare it, or call drop(\"" + name + "\").");
            }
        }
        int id = nextId;
        for (Keyspace<?, ?> keyspace : settings.declared()) {
            Item stored = next.get(keyspace.name());
            boolean ready = stored != null || keyspace instanceof Table || !items.containsKey(tableOf(keyspace.name()));
            next.put(
                    keyspace.name(),
                    new Item(stored != null ? stored.id : id++, Definitions.describe(keyspace), ready));
        }
        return new Catalog(id, next);
    }

    public boolean isReady(Keyspace<?, ?> keyspace) {
        Item item = items.get(keyspace.name());
        return item != null && item.ready;
    }

    /** Whether snapshots can read it as it is declared. */
    boolean serves(Keyspace<?, ?> keyspace) {
        Item item = items.get(keyspace.name());
        return item != null
                && item.ready
                && Definitions.fits(item.definition, Definitions.describe(keyspace))
                && (!(keyspace instanceof Index<?, ?> index) || serves(index.table()));
    }

    public Catalog allReady() {
        Map<String, Item> next = new TreeMap<>(items);
        next.replaceAll((name, item) -> new Item(item.id, item.definition, true));
        return new Catalog(nextId, next);
    }

    void writeTo(Output out) {
        out.putCount(nextId);
        out.putCount(items.size());
        items.forEach((name, item) -> {
            out.putText(name);
            out.putCount(item.id);
            out.putText(item.definition);
            out.putByte(item.ready ? 1 : 0);
        });
    }

    static Catalog readFrom(Input in) {
        // Ids index an array, so a foreign entry must not choose its size.
        int nextId = Objects.checkIndex(in.getCount(), 1 << 24);
        Map<String, Item> items = new TreeMap<>();
        for (int left = in.getCount(); left > 0; left--) {
            items.put(text(in), new Item(Objects.checkIndex(in.getCount(), nextId), text(in), in.getByte() != 0));
        }
        return new Catalog(nextId, items);
    }

    private static String text(Input in) {
        return Objects.requireNonNullElse(in.getText(), "");
    }

    private static String tableOf(String name) {
        int dot = name.indexOf('.');
        return dot < 0 ? name : name.substring(0, dot);
    }
}
