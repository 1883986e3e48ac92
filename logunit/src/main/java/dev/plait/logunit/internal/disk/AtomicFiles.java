package dev.plait.logunit.internal.disk;

import java.io.IOException;

/** Makes files that a crash leaves whole or not at all: each is written under a draft name, synced and renamed. */
public final class AtomicFiles {
    private static final String DRAFT = ".tmp";

    /** Writes a file's contents. */
    public interface Filler {
        void fill(DiskFile file) throws IOException;
    }

    private AtomicFiles() {}

    /** Writes and syncs a draft, and returns its size. A draft that fails is deleted, since it may fill the disk. */
    public static long draft(Disk disk, String name, Filler filler) throws IOException {
        disk.delete(name + DRAFT);
        try (DiskFile file = disk.openOrCreate(name + DRAFT)) {
            filler.fill(file);
            file.sync();
            return file.size();
        } catch (IOException e) {
            try {
                disk.delete(name + DRAFT);
            } catch (IOException also) {
                e.addSuppressed(also);
            }
            throw e;
        }
    }

    public static void publish(Disk disk, String name) throws IOException {
        disk.rename(name + DRAFT, name);
        disk.sync();
    }

    /** Writes and publishes a file, and returns its size. */
    public static long write(Disk disk, String name, Filler filler) throws IOException {
        long size = draft(disk, name, filler);
        publish(disk, name);
        return size;
    }

    /** Deletes the drafts that a crash left of files whose names begin so. */
    public static void deleteDrafts(Disk disk, String prefix) throws IOException {
        for (String name : disk.list()) {
            if (name.startsWith(prefix) && name.endsWith(DRAFT)) {
                disk.delete(name);
            }
        }
    }
}
