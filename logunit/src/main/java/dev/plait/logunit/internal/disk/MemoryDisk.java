package dev.plait.logunit.internal.disk;

import java.io.EOFException;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;

/** A directory on the heap. A page exists only once it is written, but a file's whole size counts as used. */
public final class MemoryDisk implements Disk {
    private static final int PAGE_BYTES = 16 << 10;

    private final long capacityBytes;
    private final Map<String, MemoryFile> files = new TreeMap<>();
    private final AtomicLong usedBytes = new AtomicLong();

    public MemoryDisk(long capacityBytes) {
        this.capacityBytes = capacityBytes;
    }

    @Override
    public String location() {
        return "mem:";
    }

    @Override
    public synchronized List<String> list() {
        return List.copyOf(files.keySet());
    }

    @Override
    public synchronized DiskFile open(String name) throws IOException {
        return existing(name);
    }

    private MemoryFile existing(String name) throws IOException {
        MemoryFile file = files.get(name);
        if (file == null) {
            throw new IOException(name + " is missing");
        }
        return file;
    }

    @Override
    public synchronized DiskFile openOrCreate(String name) {
        return files.computeIfAbsent(name, unused -> new MemoryFile());
    }

    @Override
    public synchronized void rename(String from, String to) throws IOException {
        MemoryFile file = existing(from);
        files.remove(from);
        delete(to);
        files.put(to, file);
    }

    @Override
    public synchronized void delete(String name) {
        MemoryFile file = files.remove(name);
        if (file != null) {
            usedBytes.addAndGet(-file.size());
        }
    }

    @Override
    public void sync() {}

    @Override
    public synchronized void close() {
        list().forEach(this::delete);
    }

    private final class MemoryFile implements DiskFile {
        private final Map<Long, byte[]> pages = new LinkedHashMap<>();
        private long size;

        @Override
        public synchronized long size() {
            return size;
        }

        @Override
        public synchronized void read(long position, byte[] into, int offset, int length) throws IOException {
            if (position + length > size) {
                throw new EOFException("a file ends before byte " + (position + length));
            }
            for (int done = 0; done < length; ) {
                int within = (int) ((position + done) % PAGE_BYTES);
                int count = Math.min(length - done, PAGE_BYTES - within);
                byte[] page = pages.get((position + done) / PAGE_BYTES);
                if (page == null) {
                    Arrays.fill(into, offset + done, offset + done + count, (byte) 0);
                } else {
                    System.arraycopy(page, within, into, offset + done, count);
                }
                done += count;
            }
        }

        @Override
        public synchronized void write(long position, byte[] from, int offset, int length) throws IOException {
            extend(position + length);
            for (int done = 0; done < length; ) {
                int within = (int) ((position + done) % PAGE_BYTES);
                int count = Math.min(length - done, PAGE_BYTES - within);
                byte[] page = pages.computeIfAbsent((position + done) / PAGE_BYTES, unused -> new byte[PAGE_BYTES]);
                System.arraycopy(from, offset + done, page, within, count);
                done += count;
            }
        }

        @Override
        public synchronized void extend(long newSize) throws IOException {
            if (newSize <= size) {
                return;
            }
            if (usedBytes.addAndGet(newSize - size) > capacityBytes) {
                usedBytes.addAndGet(size - newSize);
                throw new DiskFullException("The in-memory store is full: it may hold " + capacityBytes
                        + " bytes. Trim streams, give the JVM more heap (-Xmx), or use a file: store.");
            }
            size = newSize;
        }

        @Override
        public void sync() {}

        @Override
        public void close() {}
    }
}
