package dev.plait.server.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.logunit.internal.disk.AtomicFiles;
import dev.plait.logunit.internal.disk.Disk;
import dev.plait.logunit.internal.disk.FileDisk;
import dev.plait.logunit.internal.disk.ForeignFiles;
import dev.plait.logunit.internal.disk.TieredDisk;
import dev.plait.logunit.internal.store.StoreException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Opens a data directory together with its cold directory, if it has one. Each of the two has a file that names the other
 * and a token that they share, so the cold one is found without being given, and neither is ever taken for another's.
 */
public final class Directories {
    private static final String FORMAT = "plait cold 1";
    private static final String OF_DATA = "data";
    private static final String OF_COLD = "cold";

    private record Pairing(String role, String token, String other) {}

    private Directories() {}

    /**
     * Locks both, or throws {@link StoreException}.
     *
     * @param cold where the cold directory is now, or is to be made; null for where it was last
     */
    public static Disk open(Path data, @Nullable Path cold) {
        return open(data, cold, true);
    }

    /** The same for one who only reads, and so may use a copy of the data directory with the original's cold one. */
    public static Disk openToRead(Path data) {
        return open(data, null, false);
    }

    private static Disk open(Path data, @Nullable Path given, boolean writing) {
        Path home = data.toAbsolutePath().normalize();
        Path named = given == null ? null : given.toAbsolutePath().normalize();
        if (named != null && (named.startsWith(home) || home.startsWith(named))) {
            throw new StoreException("The cold directory and the data directory must not lie in each other.");
        }
        FileDisk hot = FileDisk.open(data);
        FileDisk cold = null;
        try {
            Pairing ours = read(home);
            if (ours != null && !ours.role.equals(OF_DATA)) {
                throw new StoreException(home + " is the cold directory of " + ours.other + ". Give that instead.");
            }
            Path place = named != null ? named : ours != null ? Path.of(ours.other) : null;
            if (place == null) {
                return hot;
            }
            Pairing theirs = read(place);
            if (ours == null) {
                cold = FileDisk.open(place);
                requireUnused(cold);
                // A crash between the two writes below leaves one that names this very directory.
                if (theirs != null && !isSame(Path.of(theirs.other), home) && isInUse(place, theirs)) {
                    throw new StoreException(place + " is the cold directory of " + theirs.other
                            + ". Give each data directory a cold directory of its own.");
                }
            } else if (theirs == null || !theirs.role.equals(OF_COLD) || !theirs.token.equals(ours.token)) {
                throw new StoreException(home + " keeps old segments in a cold directory, last at " + ours.other
                        + ", and " + place
                        + " is not it. Mount it, or give its new place with --cold-dir. If it is lost,"
                        + " start a cluster's node with empty directories, and restore any other store from a backup.");
            } else if (writing
                    && named == null
                    && !theirs.other.equals(home.toRealPath().toString())) {
                throw new StoreException(
                        home + " has been moved or copied from " + theirs.other + ", whose cold" + " directory is "
                                + place + ". Give it one with --cold-dir: that, or a copy if both are to run.");
            } else if (writing && !isSame(Path.of(theirs.other), home) && isInUse(place, theirs)) {
                // Each of the two would delete segments that the other needs.
                throw new StoreException(home + " is a copy of " + theirs.other + ", which still uses " + place
                        + ". Give a copy of that with --cold-dir or, to move the store, rename the original first.");
            } else {
                cold = FileDisk.open(place);
            }
            if (named != null) {
                String token = ours != null ? ours.token : UUID.randomUUID().toString();
                write(
                        cold,
                        theirs,
                        new Pairing(OF_COLD, token, home.toRealPath().toString()));
                write(hot, ours, new Pairing(OF_DATA, token, place.toString()));
            }
            return new TieredDisk(hot, cold);
        } catch (IOException | RuntimeException e) {
            hot.close();
            if (cold != null) {
                cold.close();
            }
            throw e instanceof IOException io ? StoreException.of("open", home.toString(), io) : (RuntimeException) e;
        }
    }

    /** Whether the data directory that a cold one names is still there, and names it in turn. */
    private static boolean isInUse(Path cold, Pairing theirs) throws IOException {
        Pairing owner = read(Path.of(theirs.other));
        return owner != null && owner.token.equals(theirs.token) && isSame(Path.of(owner.other), cold);
    }

    private static boolean isSame(Path maybeGone, Path present) throws IOException {
        return Files.exists(maybeGone) && Files.isSameFile(maybeGone, present);
    }

    private static void requireUnused(Disk cold) throws IOException {
        ForeignFiles.refuse(cold.location(), cold.list(), name -> {
            if (name.startsWith("segment-") || name.startsWith("plait.id")) {
                throw new StoreException(cold.location() + " holds files of another data directory. Give an"
                        + " empty or new cold directory.");
            }
            return name.startsWith(ForeignFiles.OWN_PREFIX);
        });
    }

    private static @Nullable Pairing read(Path directory) throws IOException {
        Path file = directory.resolve(TieredDisk.PAIRING);
        if (!Files.exists(file)) {
            return null;
        }
        String[] lines = new String(Files.readAllBytes(file), UTF_8).split("\n", 4);
        if (lines.length < 4 || !lines[0].equals(FORMAT)) {
            throw new StoreException(file + " is damaged, or of a newer version of Plait. Restore it, or upgrade.");
        }
        return new Pairing(lines[1], lines[2], lines[3]);
    }

    private static void write(Disk disk, @Nullable Pairing old, Pairing next) throws IOException {
        if (!next.equals(old)) {
            byte[] text =
                    String.join("\n", FORMAT, next.role, next.token, next.other).getBytes(UTF_8);
            AtomicFiles.write(disk, TieredDisk.PAIRING, file -> file.write(0, text));
        }
    }
}
