package dev.plait.runtime.internal.deploy;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.runtime.ConflictException;
import dev.plait.runtime.Deployments;
import dev.plait.runtime.Deployments.Deployment;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.TooLargeException;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.deploy.DeploymentTable.Row;
import dev.plait.runtime.internal.deploy.DeploymentTable.Table;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The deployments, as one client reaches them. */
public final class Deployer implements Deployments {
    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}._-]{1,100}");
    private static final int MAX_DEPLOYMENTS = 64;
    private static final long MAX_TOTAL_BYTES = 256L << 20;
    private static final int ATTEMPTS = 16;

    private final LogAccess log;
    private final DeploymentTable table;
    private final boolean embedded;
    private final Runnable requireUsable;

    public Deployer(LogAccess log, boolean embedded, Runnable requireUsable) {
        this.log = log;
        this.table = new DeploymentTable(log);
        this.embedded = embedded;
        this.requireUsable = requireUsable;
    }

    @Override
    public Deployment deploy(String name, List<Path> jars, List<String> classes) {
        return deploy(name, () -> Jars.read(jars), classes);
    }

    @Override
    public Deployment deploy(String name, Class<?>... classes) {
        if (classes.length == 0) {
            throw new PlaitException("There is nothing to deploy. Name at least one class.");
        }
        return deploy(
                name,
                () -> Closure.of(List.of(classes)),
                Arrays.stream(classes).map(Class::getName).toList());
    }

    private Deployment deploy(String name, Supplier<Bundle> files, List<String> wanted) {
        requireUsable.run();
        if (!NAME.matcher(requireNonNull(name, "name")).matches()) {
            throw new PlaitException(
                    "A deployment's name takes 1 to 100 letters, digits, dots, dashes and underscores, and '" + name
                            + "' does not fit.");
        }
        int release = serverRelease();
        Bundle bundle = files.get();
        List<String> classes = List.copyOf(Vetting.sharedClasses(name, bundle, wanted, release));
        byte[] encoded = bundle.encode();
        String digest = Bundle.digestOf(encoded);
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            Table before = table.read();
            Deployment old = named(before, name);
            if (old != null && old.digest().equals(digest) && old.classes().equals(classes)) {
                return old;
            }
            Deployment next = new Deployment(
                    name, old == null ? 1 : old.version() + 1, Instant.EPOCH, digest, encoded.length, classes);
            List<Row> rows = without(before, name);
            requireRoom(rows, next);
            Row row = new Row(next, table.upload(encoded));
            rows.add(row);
            rows.sort(Comparator.comparing(one -> one.deployment().name()));
            if (table.replace(before, rows)) {
                return asCommitted(row);
            }
            table.discard(row.stream());
        }
        throw keepsChanging();
    }

    /** Only the table knows the commit time, and another version may be there already. */
    private Deployment asCommitted(Row row) {
        Deployment sent = row.deployment();
        Deployment now = named(table.read(), sent.name());
        return new Deployment(
                sent.name(),
                sent.version(),
                now == null ? Instant.now() : now.time(),
                sent.digest(),
                sent.bytes(),
                sent.classes());
    }

    /** A node that runs no deployed code refuses the question. An embedded store keeps it for a server on its directory. */
    private int serverRelease() {
        return embedded
                ? Integer.MAX_VALUE
                : new ByteReader(log.invoke(DeploymentTable.STREAM, StreamRange.LATEST, new byte[0], log.deadline())
                                .await()
                                .answer())
                        .i32();
    }

    private static void requireRoom(List<Row> others, Deployment next) {
        long bytes = next.bytes();
        for (Row row : others) {
            Deployment other = row.deployment();
            bytes += other.bytes();
            for (String name : other.classes()) {
                if (next.classes().contains(name)) {
                    throw new PlaitException(name + " is already in the deployment '" + other.name()
                            + "'. Deploy under that name to replace it, or remove it first.");
                }
            }
        }
        if (others.size() >= MAX_DEPLOYMENTS || bytes > MAX_TOTAL_BYTES) {
            throw new TooLargeException("A store holds at most 64 deployments, of 256 MiB in all. Remove one.");
        }
    }

    @Override
    public List<Deployment> list() {
        requireUsable.run();
        return table.read().rows().stream().map(Row::deployment).toList();
    }

    @Override
    public boolean remove(String name) {
        requireUsable.run();
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            Table before = table.read();
            if (named(before, requireNonNull(name, "name")) == null) {
                return false;
            } else if (table.replace(before, without(before, name))) {
                return true;
            }
        }
        throw keepsChanging();
    }

    private static @Nullable Deployment named(Table table, String name) {
        return table.rows().stream()
                .map(Row::deployment)
                .filter(one -> one.name().equals(name))
                .findAny()
                .orElse(null);
    }

    private static List<Row> without(Table table, String name) {
        List<Row> rows = new ArrayList<>(table.rows());
        rows.removeIf(row -> row.deployment().name().equals(name));
        return rows;
    }

    private static ConflictException keepsChanging() {
        return new ConflictException(ConflictException.Reason.CHANGED, "the list of deployments", null);
    }
}
