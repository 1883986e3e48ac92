package dev.plait.server.internal.backup;

import dev.plait.protocol.internal.layout.Ranges;
import dev.plait.runtime.StorageException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A full backup and the incremental ones that continue it, in order. */
public record Chain(List<Link> links) {
    /** One file. */
    public record Link(Path file, Contents contents) {}

    /** Takes the files in any order, and looks only at their ends. */
    public static Chain of(List<Path> files) {
        List<Link> left = new ArrayList<>();
        for (Path file : files) {
            Contents contents = BackupReader.contentsOf(file);
            if (left.stream().noneMatch(link -> link.contents.id().equals(contents.id()))) {
                left.add(new Link(file, contents));
            }
        }
        List<Link> links = new ArrayList<>();
        for (UUID last = null; !left.isEmpty(); ) {
            UUID base = last;
            List<Link> next = left.stream()
                    .filter(link -> Objects.equals(link.contents.base(), base))
                    .toList();
            if (next.isEmpty()) {
                Link orphan = Collections.min(left, Comparator.comparingLong(link -> link.contents.after()));
                throw new StorageException(orphan.file + " continues backup " + orphan.contents.base()
                        + ", which ends at address "
                        + orphan.contents.after() + " and is not among the files. Name the full backup and every"
                        + " incremental one since.");
            } else if (next.size() > 1) {
                throw new StorageException(next.get(0).file + " and " + next.get(1).file
                        + (base == null ? " are both full backups" : " continue the same backup")
                        + ". Leave one of them out.");
            }
            left.remove(next.get(0));
            links.add(next.get(0));
            last = next.get(0).contents.id();
        }
        return new Chain(List.copyOf(links));
    }

    /** Reads a whole file, which need not have its base beside it. */
    public static Contents verify(Path file, Consumer<Progress> progress) {
        Contents contents = BackupReader.contentsOf(file);
        new Chain(List.of(new Link(file, contents))).replay("verifying", link -> new Timeline(Instant.MAX), progress);
        return contents;
    }

    /** Whether a file is that backup, or the one before it. Nothing names those that are further back. */
    public static boolean isNeededBy(Path file, Path backup) {
        UUID id;
        try {
            id = BackupReader.contentsOf(file).id();
        } catch (StorageException noBackup) {
            return false;
        }
        Contents later = BackupReader.contentsOf(backup);
        return id.equals(later.id()) || id.equals(later.base());
    }

    Contents last() {
        return links.get(links.size() - 1).contents;
    }

    /** The links that it takes to restore to the address, or null if that cannot be done. */
    @Nullable
    Chain upTo(long address) {
        for (int i = 0; i < links.size(); i++) {
            if (links.get(i).contents.restoresTo(address)) {
                return new Chain(links.subList(0, i + 1));
            }
        }
        return null;
    }

    void replay(String task, Function<Contents, Sink> sinks, Consumer<Progress> progress) {
        long total = links.stream().mapToLong(link -> link.contents.bytes()).sum();
        long done = 0;
        for (Link link : links) {
            long before = done;
            try (BackupReader reader = BackupReader.open(link.file)) {
                if (!reader.contents().equals(link.contents)) {
                    throw new StorageException(link.file + " was replaced while it was being read. Try again.");
                }
                reader.replay(
                        sinks.apply(link.contents),
                        bytes -> progress.accept(new Progress(task, before + bytes, total, before + bytes)));
            }
            done += link.contents.bytes();
        }
    }

    /** The addresses to which these backups can be restored, for people. */
    public static String describePoints(List<Contents> backups) {
        Ranges points = Ranges.NONE;
        for (Contents one : backups) {
            points = points.plus(one.after(), one.wholeThrough()).plus(Math.max(0, one.floor() - 1), one.through());
        }
        return points.runs().isEmpty()
                ? "0"
                : points.runs().stream()
                        .map(run -> run.after() + 1 == run.through()
                                ? "" + run.through()
                                : (run.after() + 1) + " to " + run.through())
                        .collect(Collectors.joining(", "));
    }
}
