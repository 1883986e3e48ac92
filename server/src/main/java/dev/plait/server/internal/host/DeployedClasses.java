package dev.plait.server.internal.host;

import dev.plait.runtime.PlaitException;
import dev.plait.runtime.TrimmedException;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.deploy.BundleLoader;
import dev.plait.runtime.internal.deploy.DeploymentTable;
import dev.plait.runtime.internal.deploy.DeploymentTable.Row;
import dev.plait.runtime.internal.deploy.DeploymentTable.Table;
import dev.plait.runtime.internal.deploy.TypeNames;
import dev.plait.runtime.internal.object.Signature;
import dev.plait.runtime.internal.remote.HostedClasses;
import java.lang.reflect.Type;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** The built-in classes, and those that have been deployed. A deployment is fetched when one of its classes is first needed. */
public final class DeployedClasses implements HostedClasses {
    private static final int MAX_TYPES = 4096;

    private final HostedClasses builtIn = new BuiltInClasses();
    private final DeploymentTable table;
    private volatile @Nullable Known known;

    private record Known(Table table, Map<String, Version> byClassName) {}

    public DeployedClasses(LogAccess log) {
        this.table = new DeploymentTable(log);
    }

    @Override
    public boolean takesDeployments() {
        return true;
    }

    @Override
    public @Nullable Type find(String typeName, String storedName) {
        if (Signature.isBuiltIn(typeName)) {
            return builtIn.find(typeName, storedName);
        }
        for (Known now = Objects.requireNonNullElseGet(known, this::latest); ; ) {
            Version version = now.byClassName.get(TypeNames.rawNameOf(typeName));
            try {
                return version == null ? null : version.typeOf(typeName);
            } catch (TrimmedException replaced) {
                long before = now.table.entry();
                now = latest();
                if (now.table.entry() == before) {
                    throw new PlaitException(
                            "The deployed files of " + typeName
                                    + " are gone. Remove the deployment, and deploy it again.",
                            replaced);
                }
            }
        }
    }

    @Override
    public long refresh() {
        return latest().table.entry();
    }

    private Known latest() {
        Known before = known;
        return before == null || table.isAfter(before.table) ? learn(table.read()) : before;
    }

    /** A deployment that is still the same keeps its loader, and so its views. */
    private synchronized Known learn(Table read) {
        Known before = known;
        if (before != null && before.table.entry() >= read.entry()) {
            return before;
        }
        Map<String, Version> byClassName = new HashMap<>();
        for (Row row : read.rows()) {
            Version version = Stream.ofNullable(before)
                    .flatMap(old -> old.byClassName.values().stream())
                    .filter(old -> old.row.stream().equals(row.stream()))
                    .findAny()
                    .orElseGet(() -> new Version(row));
            row.deployment().classes().forEach(name -> byClassName.put(name, version));
        }
        Known now = new Known(read, byClassName);
        known = now;
        return now;
    }

    @RequiredArgsConstructor
    private final class Version {
        private final Row row;
        private final Map<String, Type> types = new ConcurrentHashMap<>();
        private @Nullable ClassLoader loader;

        Type typeOf(String typeName) {
            Type type = types.get(typeName);
            if (type != null) {
                return type;
            } else if (types.size() >= MAX_TYPES) {
                throw new PlaitException(
                        "The classes of '" + row.deployment().name()
                                + "' are in use with 4,096 combinations of type arguments, which is the limit. Use View.local().");
            }
            try {
                Type parsed = TypeNames.parse(typeName, loader());
                types.put(typeName, parsed);
                return parsed;
            } catch (LinkageError e) {
                throw new PlaitException(
                        "This node, on Java " + Runtime.version().feature() + ", cannot load " + typeName + ": " + e
                                + ". Deploy a build for that release.",
                        e);
            }
        }

        private synchronized ClassLoader loader() {
            if (loader == null) {
                loader = new BundleLoader(row.deployment().name(), table.fetch(row));
            }
            return loader;
        }
    }
}
