package dev.plait.cli.internal;

import dev.plait.objects.internal.Values;
import dev.plait.objects.internal.map.Table;
import dev.plait.objects.internal.state.Catalog;
import dev.plait.objects.internal.state.TreeRoot;
import dev.plait.runtime.Codec;
import dev.plait.runtime.CollectionSupport;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.TypeToken;
import dev.plait.runtime.View;
import dev.plait.runtime.internal.codec.KeyOutline;
import dev.plait.runtime.internal.codec.ValueOutline;
import dev.plait.runtime.internal.engine.Engine;
import dev.plait.runtime.internal.life.Lifeline;
import dev.plait.runtime.internal.life.ObjectName;
import dev.plait.runtime.internal.object.Life;
import dev.plait.runtime.internal.object.Signature;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A map or a set, with its keys and values as their stored bytes. */
final class StoredMap {
    private static final Map<String, Class<? extends TreeRoot>> KINDS = Map.of(
            "SharedMap",
            TreeRoot.OfMap.class,
            "SharedSortedMap",
            TreeRoot.OfSortedMap.class,
            "SharedSet",
            TreeRoot.OfSet.class);

    final KeyOutline keys;
    final boolean isSet;

    private final Plait plait;
    private final String name;
    private final Class<? extends TreeRoot> kind;

    private StoredMap(Plait plait, String name, Class<? extends TreeRoot> kind, KeyOutline keys) {
        this.plait = plait;
        this.name = name;
        this.kind = kind;
        this.keys = keys;
        this.isSet = kind == TreeRoot.OfSet.class;
    }

    /** Null unless that is a map or a set. */
    static @Nullable StoredMap of(Plait plait, String name, @Nullable Life life) {
        if (life == null || !Signature.isBuiltIn(life.signature().typeName())) {
            return null;
        }
        Class<? extends TreeRoot> kind = KINDS.get(life.signature().storedName());
        return kind == null
                ? null
                : new StoredMap(
                        plait,
                        name,
                        kind,
                        new KeyOutline(life.signature().keyTypes().get(0)));
    }

    static StoredMap require(Engine plait, String name, long address) {
        Life life =
                new Lifeline(plait.access(), ObjectName.root(name)).at(address).life();
        StoredMap map = of(plait, name, life);
        if (life == null) {
            throw new PlaitException("There is no map '" + name + "' at address " + address
                    + ". See plait ls; only an application can create one.");
        } else if (map == null || map.isSet) {
            throw new PlaitException(
                    "'" + name + "' is a " + life.signature().shownName() + ", not a map. Try plait history.");
        }
        return map;
    }

    ValueOutline values(long address) {
        return new ValueOutline(root(address).valueOutline());
    }

    Table<?, byte[]> table(View view) {
        return new Table<>(plait, name, kind, TypeToken.of(keys), Values.of(new AsStored()), view);
    }

    SortedSet<String> indexes(long address) {
        return root(address).catalog().indexes().stream()
                .map(Catalog.Index::name)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private TreeRoot root(long address) {
        CollectionSupport support = plait.collectionSupport();
        return support.open(name, kind, View.at(address).preferRemote(), support.keyFormat(TypeToken.of(keys)));
    }

    private static final class AsStored implements Codec<byte[]> {
        @Override
        public byte[] encode(byte[] value) {
            return value;
        }

        @Override
        public byte[] decode(byte[] bytes) {
            return bytes;
        }
    }
}
