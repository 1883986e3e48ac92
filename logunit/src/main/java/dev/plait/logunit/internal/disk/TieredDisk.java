package dev.plait.logunit.internal.disk;

import java.io.IOException;
import java.io.SyncFailedException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;

/**
 * A data directory and its cold directory, as one. A file that a crash has left in both is the data directory's. A fault of
 * the cold directory is never a failed sync, since the original goes only once its copy is durable.
 */
public final class TieredDisk implements Disk, ColdTier {
    /** The file in each of the two that names the other. */
    public static final String PAIRING = ForeignFiles.OWN_PREFIX + "cold";

    private static final String DRAFT = ForeignFiles.OWN_PREFIX + "draft";

    private final Disk hot;
    private final Disk cold;
    private final boolean paired;

    /** The sizes of the files that are read from the cold directory. */
    private final Map<String, Long> moved = new ConcurrentSkipListMap<>();

    /** All that the cold directory may have a copy of. */
    private final Set<String> copied = new ConcurrentSkipListSet<>();

    /** Takes over both, and changes neither. */
    public TieredDisk(Disk hot, Disk cold) throws IOException {
        this.hot = hot;
        this.cold = cold;
        this.paired = cold.list().contains(PAIRING);
        Set<String> originals = new TreeSet<>(hot.list());
        for (String name : cold.list()) {
            if (!name.startsWith(ForeignFiles.OWN_PREFIX) && !ForeignFiles.isLitter(name)) {
                copied.add(name);
                if (!originals.contains(name)) {
                    try (DiskFile file = cold.open(name)) {
                        moved.put(name, file.size());
                    }
                }
            }
        }
    }

    @Override
    public String location() {
        return hot.location();
    }

    @Override
    public List<String> list() throws IOException {
        Set<String> names = new TreeSet<>(hot.list());
        names.addAll(moved.keySet());
        names.remove(PAIRING);
        return List.copyOf(names);
    }

    @Override
    public DiskFile open(String name) throws IOException {
        if (!holds(name)) {
            try {
                return hot.open(name);
            } catch (IOException e) {
                if (!holds(name)) {
                    throw e;
                }
            }
        }
        DiskFile file = cold.open(name);
        try {
            return new ColdFile(name + " in " + cold.location(), file);
        } catch (IOException e) {
            file.close();
            throw e;
        }
    }

    @Override
    public DiskFile openOrCreate(String name) throws IOException {
        return holds(name) ? open(name) : hot.openOrCreate(name);
    }

    @Override
    public void rename(String from, String to) throws IOException {
        hot.rename(from, to);
    }

    /** The copy goes first, or a crash could let one that is out of date stand in for its original. */
    @Override
    public void delete(String name) throws IOException {
        if (copied.contains(name)) {
            cold.delete(name);
            syncCold(cold::sync);
            moved.remove(name);
            copied.remove(name);
        }
        hot.delete(name);
    }

    private interface Sync {
        void run() throws IOException;
    }

    private static void syncCold(Sync sync) throws IOException {
        try {
            sync.run();
        } catch (SyncFailedException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    @Override
    public void sync() throws IOException {
        hot.sync();
    }

    @Override
    public long modifiedMillis(String name) throws IOException {
        return (holds(name) ? cold : hot).modifiedMillis(name);
    }

    @Override
    public int filesToSpare() {
        return hot.filesToSpare();
    }

    @Override
    public ColdTier coldTier() {
        return this;
    }

    @Override
    public void close() {
        cold.close();
        hot.close();
    }

    @Override
    public boolean holds(String name) {
        return moved.containsKey(name);
    }

    @Override
    public long bytes() {
        return moved.values().stream().mapToLong(Long::longValue).sum();
    }

    @Override
    public Move move(String name, int length) throws IOException {
        cold.delete(DRAFT);
        DiskFile source = hot.open(name);
        try {
            return new Moving(name, source, length, cold.openOrCreate(DRAFT));
        } catch (IOException e) {
            source.close();
            throw e;
        }
    }

    private final class Moving implements Move {
        private final String name;
        private final DiskFile source;
        private final DiskFile draft;
        private final ColdFile.Writer writer;

        Moving(String name, DiskFile source, int length, DiskFile draft) {
            this.name = name;
            this.source = source;
            this.draft = draft;
            this.writer = new ColdFile.Writer(source, length, draft);
        }

        @Override
        public boolean advance(int bytes) throws IOException {
            for (int done = 0; done < bytes && !writer.isWhole(); done += ColdFile.BLOCK_BYTES) {
                writer.addBlock();
            }
            // So that no one sync is long.
            syncCold(draft::sync);
            return writer.isWhole();
        }

        @Override
        public void finish() throws IOException {
            writer.addTables();
            syncCold(draft::sync);
            long size = draft.size();
            close();
            copied.add(name);
            cold.rename(DRAFT, name);
            syncCold(cold::sync);
            if (paired) {
                // A disk that was unmounted leaves its bare mount point, where the next start would not look.
                cold.open(PAIRING).close();
            }
            moved.put(name, size);
            hot.delete(name);
            hot.sync();
        }

        @Override
        public void close() {
            source.close();
            draft.close();
        }
    }
}
