package dev.plait.logunit.internal.store;

import dev.plait.logunit.internal.disk.Disk;
import dev.plait.logunit.internal.disk.DiskFile;
import dev.plait.logunit.internal.disk.ForeignFiles;
import dev.plait.logunit.internal.disk.TieredDisk;
import java.io.IOException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.random.RandomGenerator;
import lombok.AccessLevel;
import lombok.RequiredArgsConstructor;
import lombok.extern.slf4j.Slf4j;

/**
 * A directory that is known to be Plait's and of this format, with its identity and its two cells. The cells' files
 * stay open until the {@link Disk} is closed.
 *
 * <p>Creation makes the cells durable first and writes the identity last, so a directory without an intact identity is
 * either unfinished, and then holds nothing of value, or damaged.
 */
@Slf4j
@RequiredArgsConstructor(access = AccessLevel.PRIVATE)
public final class DataDirectory {
    private static final List<String> IDENTITY_FILES = List.of("plait.id", "plait.id.copy");
    private static final String LAYOUT = ForeignFiles.OWN_PREFIX + "layout";
    private static final String MANIFEST = ForeignFiles.OWN_PREFIX + "manifest";

    private final Disk disk;
    private final Identity identity;
    private final DurableCell layout;
    private final DurableCell manifest;

    /** Checks or creates the directory's identity, or throws {@link StoreException}. It blocks. */
    public static DataDirectory open(Disk unmounted, RandomGenerator random) {
        Disk disk = unmounted.mount();
        try {
            if (disk.list().contains(TieredDisk.PAIRING)) {
                throw new StoreException(disk.location() + " is only one half of a store that has a cold directory.");
            }
            Map<String, Identity> copies = readIdentities(disk);
            if (copies.isEmpty()) {
                return create(disk, Identity.random(random));
            }
            Identity identity = copies.values().iterator().next();
            if (!copies.values().stream().allMatch(identity::equals)) {
                throw StoreException.damaged(disk.location(), IDENTITY_FILES + " belong to different stores");
            }
            DataDirectory directory =
                    new DataDirectory(disk, identity, DurableCell.open(disk, LAYOUT), DurableCell.open(disk, MANIFEST));
            if (copies.size() < IDENTITY_FILES.size()) {
                log.warn("Mending the identity of {} from {}", disk.location(), copies.keySet());
            }
            // The intact copies go first, so that a crash cannot leave none.
            Set<String> order = new LinkedHashSet<>(copies.keySet());
            order.addAll(IDENTITY_FILES);
            directory.writeIdentity(order);
            return directory;
        } catch (IOException e) {
            throw StoreException.of("open", disk.location(), e);
        }
    }

    private static Map<String, Identity> readIdentities(Disk disk) throws IOException {
        Map<String, Identity> intact = new LinkedHashMap<>();
        for (String name : disk.list()) {
            if (!IDENTITY_FILES.contains(name)) {
                continue;
            }
            try (DiskFile file = disk.open(name)) {
                byte[] bytes = file.read(0, (int) Math.min(file.size(), Identity.MAX_BYTES));
                int format = Identity.formatOf(bytes);
                if (format > Identity.FORMAT) {
                    throw new StoreException("The data directory " + disk.location() + " has format " + format
                            + " (says " + name + "), which is newer than format " + Identity.FORMAT
                            + " that this version of Plait reads. Upgrade Plait. Nothing was changed.");
                }
                Identity identity = Identity.decode(bytes);
                if (identity != null) {
                    intact.put(name, identity);
                }
            }
        }
        return intact;
    }

    private static DataDirectory create(Disk disk, Identity identity) throws IOException {
        if (DurableCell.holdsValue(disk, LAYOUT) || DurableCell.holdsValue(disk, MANIFEST)) {
            throw StoreException.damaged(disk.location(), "neither of " + IDENTITY_FILES + " is there and intact");
        }
        ForeignFiles.refuse(disk.location(), disk.list(), name -> name.startsWith(ForeignFiles.OWN_PREFIX));
        DataDirectory directory =
                new DataDirectory(disk, identity, DurableCell.create(disk, LAYOUT), DurableCell.create(disk, MANIFEST));
        disk.sync();
        directory.writeIdentity(IDENTITY_FILES);
        return directory;
    }

    private void writeIdentity(Collection<String> names) throws IOException {
        byte[] bytes = identity.encode();
        for (String name : names) {
            try (DiskFile file = disk.openOrCreate(name)) {
                file.write(0, bytes);
                file.sync();
            }
        }
        disk.sync();
    }

    /** Tells this directory from any that was later made in its place. */
    public UUID incarnation() {
        return identity.incarnation();
    }

    /** Holds the newest layout that the node knows, and with it the id of its cluster. */
    public DurableCell layoutCell() {
        return layout;
    }

    DurableCell manifestCell() {
        return manifest;
    }

    Disk disk() {
        return disk;
    }

    long salt() {
        return identity.salt();
    }
}
