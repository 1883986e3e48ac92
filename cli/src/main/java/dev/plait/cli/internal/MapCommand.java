package dev.plait.cli.internal;

import dev.plait.objects.internal.map.Table;
import dev.plait.objects.internal.state.Range;
import dev.plait.objects.internal.tree.Item;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.View;
import dev.plait.runtime.internal.codec.Documents;
import dev.plait.runtime.internal.codec.KeyOutline;
import dev.plait.runtime.internal.codec.ValueOutline;
import dev.plait.runtime.internal.engine.Engine;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands under {@code plait map}. */
@Command(
        name = "map",
        description = {
            "Read and change a SharedMap or SharedSortedMap.",
            "A key or value that is one piece of text stands as it is. Any other is JSON, and with --json all are."
        },
        subcommands = {MapCommand.Get.class, MapCommand.Put.class, MapCommand.Delete.class, MapCommand.Scan.class})
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class MapCommand {
    /** Bytes may be given as the text that they hold. */
    static byte[] keyOf(KeyOutline keys, String typed, boolean json) {
        boolean plain = keys.isText() || (keys.isBytes() && !typed.startsWith("{"));
        return keys.fromDocument(plain && !json ? typed : Documents.parse(typed));
    }

    abstract static class OnMap extends DataCommand {
        @Parameters(index = "0", paramLabel = "NAME")
        String name;

        abstract void run(Plait plait, StoredMap map, long address);

        long address(Plait plait) {
            return plait.address();
        }

        @Override
        final void run(Engine plait) {
            long address = address(plait);
            run(plait, StoredMap.require(plait, name, address), address);
        }

        final byte[] key(StoredMap map, String typed) {
            return keyOf(map.keys, typed, out.isJson());
        }

        final PlaitException absent(String key) {
            return new PlaitException("'" + name + "' has no key " + key + ". See plait map scan.");
        }

        /** The write would be refused anyway, but in words that are meant for a programmer. */
        final Table<?, byte[]> writable(StoredMap map, long address) {
            if (!map.indexes(address).isEmpty()) {
                throw new PlaitException("'" + name + "' has the indexes " + map.indexes(address)
                        + ", which only the application's code can keep. Change it through the application.");
            }
            return map.table(View.remote());
        }
    }

    abstract static class Reading extends OnMap {
        @Option(names = "--at", paramLabel = "ADDRESS", description = "Read the map as it was at this address.")
        private @Nullable Long at;

        @Option(names = "--snapshot", paramLabel = "NAME", description = "Read the map as it was at this snapshot.")
        private @Nullable String snapshot;

        @Override
        void checkUsage() {
            if (at != null && snapshot != null) {
                throw wrongUsage("Give --at or --snapshot, not both.");
            }
            requireAtLeast(0, "--at", at == null ? 0 : at);
        }

        @Override
        final long address(Plait plait) {
            long mark = plait.address();
            if (at != null && at > mark) {
                throw new PlaitException("The log ends at address " + mark + ". Give one from plait history.");
            }
            return snapshot != null ? SnapshotCommand.named(plait, snapshot) : at != null ? at : mark;
        }
    }

    @Command(name = "get", description = "Print the value of a key.")
    static final class Get extends Reading {
        @Parameters(index = "1", paramLabel = "KEY")
        private String key;

        @Override
        void run(Plait plait, StoredMap map, long address) {
            byte[] value = map.table(View.at(address)).get(key(map, key));
            if (value == null) {
                throw absent(key);
            }
            out.value(map.values(address).toDocument(value));
        }
    }

    @Command(name = "scan", description = "Print the entries of one moment, in the order of their keys.")
    static final class Scan extends Reading {
        @Option(names = "--from", paramLabel = "KEY", description = "Begin at this key.")
        private @Nullable String from;

        @Option(names = "--to", paramLabel = "KEY", description = "End before this key.")
        private @Nullable String to;

        @Option(names = "--limit", paramLabel = "N", description = "Print at most so many.")
        private long limit = Long.MAX_VALUE;

        @Override
        void checkUsage() {
            super.checkUsage();
            requireAtLeast(0, "--limit", limit);
        }

        @Override
        void run(Plait plait, StoredMap map, long address) {
            Range range = new Range(from == null ? Range.ALL.low() : key(map, from), to == null ? null : key(map, to));
            ValueOutline values = map.values(address);
            Table<?, byte[]> table = map.table(View.at(address));
            Iterator<Item> items = table.tree.iterator(table.forest.now(), range, false, true);
            for (long count = 0; count < limit && out.isWanted() && items.hasNext(); count++) {
                Item item = items.next();
                out.row(Output.facts(
                        "key",
                        map.keys.toDocument(item.key()),
                        "value",
                        values.toDocument(item.value().toArray())));
            }
        }
    }

    @Command(name = "put", description = "Set a key, if the value fits the type with which the map was made.")
    static final class Put extends OnMap {
        @Parameters(index = "1", paramLabel = "KEY")
        private String key;

        @Parameters(index = "2", paramLabel = "VALUE")
        private String value;

        @Option(
                names = "--force",
                description =
                        "Also accept fields, constants and subtypes that the type has gained or lost since, and bytes for a codec of your own.")
        private boolean force;

        @Override
        void run(Plait plait, StoredMap map, long address) {
            if (map.keys.isOpaque() && !force) {
                throw new PlaitException(
                        "Only the application's own codec knows which keys it can read. Add --force to store this one.");
            }
            ValueOutline values = map.values(address);
            boolean plain = values.isText() || (values.isBytes() && !value.startsWith("{"));
            byte[] stored = values.fromDocument(plain && !out.isJson() ? value : Documents.parse(value), force);
            Table<?, byte[]> table = writable(map, address);
            table.write(key(map, key), table.values.pack(stored));
        }
    }

    @Command(name = "delete", description = "Remove a key.")
    static final class Delete extends OnMap {
        @Parameters(index = "1", paramLabel = "KEY")
        private String key;

        @Override
        void run(Plait plait, StoredMap map, long address) {
            if (writable(map, address).update(key(map, key), slot -> slot.replace(null)) == null) {
                throw absent(key);
            }
        }
    }
}
