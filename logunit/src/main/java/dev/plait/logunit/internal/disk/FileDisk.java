package dev.plait.logunit.internal.disk;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.plait.logunit.internal.store.StoreException;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.SyncFailedException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import lombok.RequiredArgsConstructor;
import lombok.extern.slf4j.Slf4j;

/** A directory of the file system, locked against every other user for as long as it is open. */
@Slf4j
public final class FileDisk implements Disk {
    private static final String LOCK = ForeignFiles.OWN_PREFIX + "lock";
    private static final boolean WINDOWS = File.separatorChar == '\\';
    private static final Pattern NO_SPACE = Pattern.compile("(?i)no space left|quota|not enough space|file too large");

    /** The JDK keeps, for each thread, a direct buffer as large as its largest transfer. */
    private static final int TRANSFER_BYTES = 1 << 20;

    private static final byte[] ZEROS = new byte[256 << 10];

    /** Closing any descriptor of a file drops the process's POSIX lock, so a second open must not get that far. */
    private static final Set<Object> OPEN_DIRECTORIES = ConcurrentHashMap.newKeySet();

    /** Descriptors of lock files that a copy of this class in another class loader holds. They must stay open. */
    private static final Map<Object, FileChannel> PARKED = new ConcurrentHashMap<>();

    private final Path directory;
    private final Object key;
    private final FileChannel lock;
    private final Set<FileChannel> channels = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean closed = new AtomicBoolean();

    private FileDisk(Path directory, Object key, FileChannel lock) {
        this.directory = directory;
        this.key = key;
        this.lock = lock;
    }

    /** Creates the directory if need be and locks it, or throws {@link StoreException}. */
    public static FileDisk open(Path path) {
        Path directory = path.toAbsolutePath();
        try {
            createDurably(directory);
            List<String> names = list(directory);
            if (names.stream().noneMatch(name -> name.equals(LOCK) || name.startsWith("plait.id"))) {
                ForeignFiles.refuse(directory.toString(), names, name -> false);
            }
            Object fileKey =
                    Files.readAttributes(directory, BasicFileAttributes.class).fileKey();
            Object key = fileKey != null ? fileKey : directory.toRealPath();
            if (!OPEN_DIRECTORIES.add(key)) {
                throw openHere(directory);
            }
            try {
                return new FileDisk(directory, key, lock(directory, key));
            } catch (IOException | RuntimeException e) {
                OPEN_DIRECTORIES.remove(key);
                throw e;
            }
        } catch (AccessDeniedException e) {
            throw StoreException.of("open", directory.toString(), denied(e));
        } catch (IOException e) {
            throw StoreException.of("open", directory.toString(), e);
        }
    }

    private static void createDurably(Path directory) throws IOException {
        if (Files.isDirectory(directory)) {
            return;
        }
        if (Files.exists(directory, LinkOption.NOFOLLOW_LINKS)) {
            throw new StoreException(directory + " is not a directory. Give the path of a data directory, or of an"
                    + " empty or new directory.");
        }
        Path parent = directory.getParent();
        if (parent == null) {
            throw new NoSuchFileException(directory.toString());
        }
        createDurably(parent);
        Files.createDirectories(directory);
        syncDirectory(parent);
    }

    private static FileChannel lock(Path directory, Object key) throws IOException {
        FileChannel parked = PARKED.remove(key);
        FileChannel channel = parked != null ? parked : FileChannel.open(directory.resolve(LOCK), CREATE, WRITE);
        try {
            if (channel.tryLock() != null) {
                return channel;
            }
        } catch (OverlappingFileLockException e) {
            PARKED.put(key, channel);
            throw openHere(directory);
        } catch (IOException e) {
            channel.close();
            throw e;
        }
        channel.close();
        throw new StoreException("The data directory " + directory + " is locked by another process. Stop that"
                + " process, connect to it with a plait:// URL, or choose another directory.");
    }

    private static StoreException openHere(Path directory) {
        return new StoreException("The data directory " + directory + " is locked: it is already open in this"
                + " process. Share that connection, or close it first.");
    }

    private static IOException denied(AccessDeniedException e) {
        return new IOException("permission denied for " + e.getFile(), e);
    }

    @Override
    public String location() {
        return directory.toString();
    }

    @Override
    public List<String> list() throws IOException {
        return io(() -> list(directory));
    }

    private static List<String> list(Path directory) throws IOException {
        try (Stream<Path> paths = Files.list(directory)) {
            return paths.map(path -> path.getFileName().toString()).sorted().toList();
        } catch (UncheckedIOException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    @Override
    public DiskFile open(String name) throws IOException {
        return openFile(name, READ, WRITE);
    }

    @Override
    public DiskFile openOrCreate(String name) throws IOException {
        return openFile(name, READ, WRITE, CREATE);
    }

    private DiskFile openFile(String name, OpenOption... options) throws IOException {
        FileChannel channel = io(() -> FileChannel.open(directory.resolve(name), options));
        channels.add(channel);
        return new OpenFile(name, channel);
    }

    @Override
    public long modifiedMillis(String name) throws IOException {
        return io(() -> Files.getLastModifiedTime(directory.resolve(name))).toMillis();
    }

    @Override
    public int filesToSpare() {
        return FileLimit.SHARE;
    }

    /** A quarter of the process's limit, and at most 8,192. Asking loads many classes, so it waits until it is needed. */
    private static final class FileLimit {
        static final int SHARE = (int) Math.min(8192, ask() / 4);

        private static long ask() {
            try {
                long limit = ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                        ? unix.getMaxFileDescriptorCount()
                        : -1;
                return limit < 0 ? Long.MAX_VALUE : limit;
            } catch (LinkageError e) {
                // A trimmed runtime may lack the module that tells.
                return 1024;
            }
        }
    }

    @Override
    public void rename(String from, String to) throws IOException {
        io(() -> Files.move(directory.resolve(from), directory.resolve(to), StandardCopyOption.ATOMIC_MOVE));
    }

    @Override
    public void delete(String name) throws IOException {
        io(() -> Files.deleteIfExists(directory.resolve(name)));
    }

    @Override
    public void sync() throws IOException {
        syncDirectory(directory);
    }

    private static void syncDirectory(Path directory) throws IOException {
        // Java cannot open a directory on Windows.
        if (!WINDOWS) {
            try (FileChannel channel = FileChannel.open(directory, READ)) {
                force(channel, true, directory);
            }
        }
    }

    private static void force(FileChannel channel, boolean metadata, Path path) throws IOException {
        try {
            shielded(() -> {
                channel.force(metadata);
                return channel;
            });
        } catch (InterruptedIOException e) {
            throw e;
        } catch (IOException e) {
            throw saysFull(e) ? full(path, e) : new SyncFailedException("syncing " + path + " failed: " + e);
        }
    }

    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            channels.forEach(this::release);
            release(lock);
            OPEN_DIRECTORIES.remove(key);
        }
    }

    private void release(FileChannel channel) {
        channels.remove(channel);
        try {
            channel.close();
        } catch (IOException e) {
            log.warn("Could not close a file in {}", directory, e);
        }
    }

    private interface Call<T> {
        T call() throws IOException;
    }

    private <T> T io(Call<T> call) throws IOException {
        if (closed.get()) {
            throw new IOException("the directory has been closed");
        }
        try {
            return shielded(call);
        } catch (AccessDeniedException e) {
            throw denied(e);
        } catch (NoSuchFileException e) {
            throw new IOException(e.getFile() + " is missing", e);
        } catch (IOException e) {
            // The system's message may be in any language, hence the second test.
            boolean translated = e.getClass() == IOException.class && hasNoSpace();
            throw saysFull(e) || translated ? full(directory, e) : e;
        }
    }

    private boolean hasNoSpace() {
        return Files.isDirectory(directory) && directory.toFile().getUsableSpace() < TRANSFER_BYTES;
    }

    /** An interrupt closes a channel that its thread uses, so one that is pending waits until after the call. */
    private static <T> T shielded(Call<T> call) throws IOException {
        boolean interrupted = Thread.interrupted();
        try {
            return call.call();
        } catch (ClosedByInterruptException e) {
            throw new InterruptedIOException("the thread was interrupted");
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static boolean saysFull(IOException e) {
        String reason = e instanceof FileSystemException named ? named.getReason() : e.getMessage();
        return reason != null && NO_SPACE.matcher(reason).find();
    }

    private static DiskFullException full(Path path, IOException cause) {
        return new DiskFullException("The disk of " + path + " is full (" + cause.getMessage()
                + "). Free some space on it, or trim streams.");
    }

    @RequiredArgsConstructor
    private final class OpenFile implements DiskFile {
        private final String name;
        private final FileChannel channel;

        @Override
        public long size() throws IOException {
            return io(channel::size);
        }

        @Override
        public void read(long position, byte[] into, int offset, int length) throws IOException {
            for (int done = 0; done < length; ) {
                ByteBuffer buffer = ByteBuffer.wrap(into, offset + done, Math.min(length - done, TRANSFER_BYTES));
                long at = position + done;
                int count = io(() -> channel.read(buffer, at));
                if (count < 0) {
                    throw new EOFException(name + " ends before byte " + (position + length));
                }
                done += count;
            }
        }

        @Override
        public void write(long position, byte[] from, int offset, int length) throws IOException {
            for (int done = 0; done < length; ) {
                ByteBuffer buffer = ByteBuffer.wrap(from, offset + done, Math.min(length - done, TRANSFER_BYTES));
                long at = position + done;
                done += io(() -> channel.write(buffer, at));
            }
        }

        @Override
        public void extend(long size) throws IOException {
            for (long at = size(); at < size; at += ZEROS.length) {
                write(at, ZEROS, 0, (int) Math.min(ZEROS.length, size - at));
            }
        }

        @Override
        public void sync() throws IOException {
            force(channel, false, directory.resolve(name));
        }

        @Override
        public void close() {
            release(channel);
        }
    }
}
