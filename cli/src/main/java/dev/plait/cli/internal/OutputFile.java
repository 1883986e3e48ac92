package dev.plait.cli.internal;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A file that appears whole and synced, or not at all, so that its source can then be deleted safely. */
final class OutputFile implements AutoCloseable {
    private static final long SYNC_BYTES = 16 << 20;

    private final Path target;
    private final boolean replace;
    private final @Nullable Path source;
    private final boolean posix;
    private final Path directory;
    private final Path partial;
    private final FileChannel channel;

    /**
     * @param source a file whose time and permissions it takes: a photo keeps its date, and stays as private as it was.
     *     Without one it gets the permissions of the file that it replaces, or else those of any new file.
     * @throws FileAlreadyExistsException here or at the commit, unless the target may be replaced
     */
    OutputFile(Path target, boolean replace, @Nullable Path source) throws IOException {
        if (Files.exists(target) && !Files.isRegularFile(target)) {
            throw new IOException(target + " is a " + (Files.isDirectory(target) ? "directory" : "device or pipe")
                    + ", and cannot be replaced. Name a file.");
        }
        if (!replace && Files.exists(target, NOFOLLOW_LINKS)) {
            throw new FileAlreadyExistsException(target.toString());
        }
        this.target = target;
        this.replace = replace;
        this.source = source;
        posix = target.getFileSystem().supportedFileAttributeViews().contains("posix");
        directory = target.toAbsolutePath().resolveSibling(".");
        if (!Files.isDirectory(directory)) {
            throw new IOException("There is no directory " + directory.normalize() + ". Create it first.");
        }
        partial = source == null && !Files.exists(target)
                ? Files.createFile(directory.resolve(".plait-" + UUID.randomUUID() + ".partial"))
                : Files.createTempFile(directory, ".plait-", ".partial");
        partial.toFile().deleteOnExit();
        channel = FileChannel.open(partial, StandardOpenOption.WRITE);
    }

    OutputStream stream() {
        return Channels.newOutputStream(channel);
    }

    /** Syncs as it goes. Gigabytes that were synced at once would stall a node on the same disk. */
    OutputStream steadyStream() {
        return new FilterOutputStream(stream()) {
            private long unsyncedBytes;

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                out.write(bytes, offset, length);
                unsyncedBytes += length;
                if (unsyncedBytes >= SYNC_BYTES) {
                    unsyncedBytes = 0;
                    channel.force(false);
                }
            }
        };
    }

    /** Where it can be read before the commit. */
    Path syncedDraft() throws IOException {
        channel.force(false);
        return partial;
    }

    void commit() throws IOException {
        try {
            if (source != null) {
                Files.setLastModifiedTime(partial, Files.getLastModifiedTime(source));
            }
            if (posix) {
                Files.setPosixFilePermissions(partial, Files.getPosixFilePermissions(source != null ? source : target));
            }
        } catch (FileSystemException e) {
            // There is nothing to take them from, or nowhere to keep them, as on memory cards and some network shares.
        }
        channel.force(true);
        channel.close();
        publish();
        if (posix) {
            try (FileChannel entries = FileChannel.open(directory)) {
                entries.force(true);
            }
        }
    }

    private void publish() throws IOException {
        if (replace) {
            Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
            return;
        }
        try {
            // Unlike a move, a link cannot overwrite a file that appears at the same moment.
            Files.createLink(target, partial);
        } catch (FileSystemException | UnsupportedOperationException e) {
            Files.move(partial, target);
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
        Files.deleteIfExists(partial);
    }
}
