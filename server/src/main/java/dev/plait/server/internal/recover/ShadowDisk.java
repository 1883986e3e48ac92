package dev.plait.server.internal.recover;

import dev.plait.logunit.internal.disk.Disk;
import dev.plait.logunit.internal.disk.DiskFile;
import dev.plait.logunit.internal.disk.MemoryDisk;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import lombok.RequiredArgsConstructor;

/**
 * A disk that is only read. Opening a store mends it, so a file that is written is first copied to memory: the
 * survivors may be all there is, and must stay as they were found.
 */
@RequiredArgsConstructor
final class ShadowDisk implements Disk {
    private final Disk original;
    private final Disk changed = new MemoryDisk(Runtime.getRuntime().maxMemory() / 2);
    /** Names that no longer mean the original's file. */
    private final Set<String> hidden = new HashSet<>();

    @Override
    public String location() {
        return original.location();
    }

    @Override
    public synchronized List<String> list() throws IOException {
        Set<String> names = new TreeSet<>(original.list());
        names.removeAll(hidden);
        names.addAll(changed.list());
        return List.copyOf(names);
    }

    @Override
    public synchronized DiskFile open(String name) throws IOException {
        return hidden.contains(name) ? changed.open(name) : new Unchanged(name, original.open(name));
    }

    @Override
    public synchronized DiskFile openOrCreate(String name) throws IOException {
        if (list().contains(name)) {
            return open(name);
        }
        hidden.add(name);
        return changed.openOrCreate(name);
    }

    @Override
    public synchronized void rename(String from, String to) throws IOException {
        copy(from).close();
        hidden.add(to);
        changed.rename(from, to);
    }

    @Override
    public synchronized void delete(String name) throws IOException {
        hidden.add(name);
        changed.delete(name);
    }

    @Override
    public void sync() {}

    @Override
    public void close() {
        changed.close();
        original.close();
    }

    private synchronized DiskFile copy(String name) throws IOException {
        if (hidden.add(name)) {
            try (DiskFile file = original.open(name)) {
                changed.openOrCreate(name).write(0, file.read(0, Math.toIntExact(file.size())));
            }
        }
        return changed.open(name);
    }

    private synchronized boolean isCopied(String name) {
        return hidden.contains(name);
    }

    @RequiredArgsConstructor
    private final class Unchanged implements DiskFile {
        private final String name;
        private final DiskFile file;

        private DiskFile current() throws IOException {
            return isCopied(name) ? changed.open(name) : file;
        }

        @Override
        public long size() throws IOException {
            return current().size();
        }

        @Override
        public void read(long position, byte[] into, int offset, int length) throws IOException {
            current().read(position, into, offset, length);
        }

        @Override
        public void write(long position, byte[] from, int offset, int length) throws IOException {
            copy(name).write(position, from, offset, length);
        }

        @Override
        public void extend(long size) throws IOException {
            if (size > size()) {
                copy(name).extend(size);
            }
        }

        @Override
        public void sync() {}

        @Override
        public void close() {
            file.close();
        }
    }
}
