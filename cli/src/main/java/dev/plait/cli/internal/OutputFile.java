package dev.plait.cli.internal;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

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

/** A file that appears whole and synced, or not at all, so that its source can then be deleted safely. */
final class OutputFile implements AutoCloseable {
    private final Path target;
    private final boolean replace;
    private final Path directory;
    private final Path partial;
    private final FileChannel channel;

    /** @throws FileAlreadyExistsException here or at the commit, unless the target may be replaced */
    OutputFile(Path target, boolean replace) throws IOException {
        if (Files.isDirectory(target, NOFOLLOW_LINKS)) {
            throw new IOException(target + " is a directory. Move it, or write elsewhere.");
        }
        if (!replace && Files.exists(target, NOFOLLOW_LINKS)) {
            throw new FileAlreadyExistsException(target.toString());
        }
        this.target = target;
        this.replace = replace;
        directory = target.toAbsolutePath().resolveSibling(".");
        partial = Files.createTempFile(directory, ".plait-", ".partial");
        partial.toFile().deleteOnExit();
        channel = FileChannel.open(partial, StandardOpenOption.WRITE);
    }

    OutputStream stream() {
        return Channels.newOutputStream(channel);
    }

    /** The file takes its source's time and permissions: a photo keeps its date, and stays as private as it was. */
    void commit(Path source) throws IOException {
        boolean posix = target.getFileSystem().supportedFileAttributeViews().contains("posix");
        try {
            Files.setLastModifiedTime(partial, Files.getLastModifiedTime(source));
            if (posix) {
                Files.setPosixFilePermissions(partial, Files.getPosixFilePermissions(source));
            }
        } catch (FileSystemException e) {
            // Memory cards and some network shares have no such attributes to set.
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
