package dev.plait.server.internal.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.plait.protocol.internal.seam.Endpoint;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * What an embedded server must remember besides its log. ZooKeeper's own files for this hold absolute paths, which
 * would tie a data directory to its place. The file is these parts as text, then their CRC32C, with blank lines between.
 *
 * @param id names this server's log, so it is never used again once that is lost
 * @param proposed the newest configuration seen, which may not be committed yet
 */
record Seat(long id, Endpoint node, Voters committed, Voters proposed) {
    private static final String FILE = "seat";
    private static final String FORMAT = "plait-seat 1";
    private static final String GAP = "\n\n";

    /** Null if the directory has none. */
    static @Nullable Seat load(Path directory) throws IOException {
        Path file = directory.resolve(FILE);
        if (!Files.exists(file)) {
            return null;
        }
        String text = new String(Files.readAllBytes(file), UTF_8);
        String[] parts = text.split(GAP, -1);
        if (parts.length != 6
                || !parts[0].equals(FORMAT)
                || !text.equals(withChecksum(text.substring(0, text.lastIndexOf(GAP))))) {
            throw new IOException(file + " is damaged, or of a newer format");
        }
        return new Seat(
                Long.parseLong(parts[1]), Endpoint.parse(parts[2]), Voters.parse(parts[3]), Voters.parse(parts[4]));
    }

    void save(Path directory) throws IOException {
        String text = String.join(GAP, FORMAT, "" + id, node.toString(), committed.text(), proposed.text());
        Path draft = directory.resolve(FILE + ".new");
        Files.writeString(draft, withChecksum(text), CREATE, TRUNCATE_EXISTING, WRITE, SYNC);
        Files.move(draft, directory.resolve(FILE), StandardCopyOption.ATOMIC_MOVE);
        sync(directory);
    }

    /** Empties the directory. The seat goes first, so that a crash cannot leave it with part of its log. */
    static void erase(Path directory) throws IOException {
        if (Files.deleteIfExists(directory.resolve(FILE))) {
            sync(directory);
        }
        if (Files.exists(directory)) {
            try (Stream<Path> paths = Files.walk(directory)) {
                for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(path);
                }
            }
        }
    }

    static void sync(Path directory) throws IOException {
        // Java cannot open a directory on Windows.
        if (File.separatorChar != '\\') {
            try (FileChannel channel = FileChannel.open(directory, READ)) {
                channel.force(true);
            }
        }
    }

    private static String withChecksum(String text) {
        CRC32C crc = new CRC32C();
        crc.update(text.getBytes(UTF_8));
        return text + GAP + Long.toHexString(crc.getValue()) + "\n";
    }
}
