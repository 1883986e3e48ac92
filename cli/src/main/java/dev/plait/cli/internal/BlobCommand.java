package dev.plait.cli.internal;

import dev.plait.blob.BlobInfo;
import dev.plait.blob.BlobStore;
import dev.plait.blob.BlobStream;
import dev.plait.blob.NoSuchBlobException;
import dev.plait.codec.JpegCodec;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.engine.Engine;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands under {@code plait blob}. */
@Command(
        name = "blob",
        description = "Keep files of any size in the store, compressed and deduplicated.",
        subcommands = {
            BlobCommand.Put.class,
            BlobCommand.Get.class,
            BlobCommand.ListAll.class,
            BlobCommand.Remove.class,
            BlobCommand.Collect.class
        })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class BlobCommand {
    private static final Path STANDARD_STREAM = Path.of("-");
    private static final long STOP_SECONDS = 5;

    private BlobCommand() {}

    private static void show(Output out, BlobInfo blob) {
        Map<String, @Nullable Object> facts = Output.facts(
                "name", blob.name(),
                "size", blob.size(),
                "compressedSize", blob.compressedSize(),
                "time", blob.time().truncatedTo(ChronoUnit.MILLIS).toString());
        if (out.isJson()) {
            facts.putAll(Output.facts("sha256", blob.sha256(), "metadata", blob.metadata()));
        }
        out.row(facts);
    }

    /** Opening would write to a store that has no blobs. */
    private static BlobStore holding(Plait plait, String name) {
        if (!BlobStore.exists(plait)) {
            throw new NoSuchBlobException(name);
        }
        return BlobStore.open(plait);
    }

    /** A directory that only commands ever open has nobody else to do this. */
    private static void tidy(Output out, BlobStore blobs) {
        try {
            blobs.collectDue();
        } catch (PlaitException e) {
            out.note("Done, but earlier deletions could not be collected just now. " + e.getMessage());
        }
    }

    @Command(name = "put", description = "Store a file as a blob, in place of any other of that name.")
    static final class Put extends DataCommand {
        @Parameters(index = "0", paramLabel = "NAME")
        private String name;

        @Parameters(index = "1", paramLabel = "FILE", description = "- is standard input.")
        private Path file;

        @Option(names = "--meta", paramLabel = "KEY=VALUE", description = "Metadata; give it once for each key.")
        private Map<String, String> metadata = new LinkedHashMap<>();

        @Option(names = "--best", description = "Save more, at under a third of the speed in both directions.")
        private boolean best;

        @Override
        void checkUsage() {
            if (Files.isDirectory(file) && !file.equals(STANDARD_STREAM)) {
                throw new PlaitException(file + " is a directory. Put its files one by one, or an archive of them.");
            }
            if (!Files.exists(file) && !file.equals(STANDARD_STREAM)) {
                throw new PlaitException(file + ": There is no such file. Check the path.");
            }
        }

        @Override
        boolean createsStore() {
            return true;
        }

        @Override
        void run(Engine plait) {
            JpegCodec.missingLibrary().ifPresent(problem -> out.note("Using zstd alone. " + problem));
            BlobStore blobs = BlobStore.open(
                    plait, JpegCodec.create().withLevel(best ? JpegCodec.Level.BEST : JpegCodec.Level.DEFAULT));
            boolean existed = blobs.info(name).isPresent();
            try (InputStream in = file.equals(STANDARD_STREAM) ? System.in : Files.newInputStream(file)) {
                show(out, put(blobs, in));
            } catch (IOException e) {
                throw new PlaitException(file + ": " + Commands.explain(e), e);
            }
            if (existed) {
                out.note("It replaces an earlier '" + name + "'.");
            }
            tidy(out, blobs);
        }

        /** Ctrl-C or SIGTERM interrupts the upload, and gives it a moment to take its chunks back. */
        private BlobInfo put(BlobStore blobs, InputStream in) throws IOException {
            Thread uploader = Thread.currentThread();
            CompletableFuture<Boolean> ended = new CompletableFuture<>();
            Runnable stop = () -> {
                if (!ended.isDone()) {
                    uploader.interrupt();
                    ended.completeOnTimeout(false, STOP_SECONDS, TimeUnit.SECONDS)
                            .join();
                }
            };
            Runtime.getRuntime().addShutdownHook(new Thread(stop, "plait-stop"));
            try {
                return blobs.put(name, in, metadata);
            } finally {
                ended.complete(true);
            }
        }
    }

    @Command(name = "get", description = "Write a blob, or a range of it, to a file.")
    static final class Get extends DataCommand {
        @Parameters(index = "0", paramLabel = "NAME")
        private String name;

        @Parameters(index = "1", paramLabel = "FILE", description = "- is standard output.")
        private Path file;

        @Option(names = "--force", description = "Replace the file if it exists.")
        private boolean force;

        @Option(names = "--offset", paramLabel = "BYTES", description = "Where to begin.")
        private long offset;

        @Option(names = "--length", paramLabel = "BYTES", description = "How much to read at most.")
        private long length = Long.MAX_VALUE;

        @Option(names = "--snapshot", paramLabel = "NAME", description = "Read the blob as it was in this snapshot.")
        private @Nullable String snapshot;

        @Override
        void checkUsage() {
            requireAtLeast(0, "--offset", offset);
            requireAtLeast(0, "--length", length);
        }

        @Override
        void run(Engine plait) {
            BlobStore blobs = holding(plait, name);
            try {
                var unused = snapshot == null
                        ? copy(blobs)
                        : plait.snapshotAt(SnapshotCommand.named(plait, snapshot), () -> copy(blobs));
            } catch (IOException e) {
                throw new PlaitException("Cannot get '" + name + "': " + Commands.explain(e), e);
            }
        }

        private long copy(BlobStore blobs) throws IOException {
            try (BlobStream in = blobs.get(name, offset, length)) {
                if (file.equals(STANDARD_STREAM)) {
                    // System.out would keep its errors to itself.
                    return in.transferTo(new FileOutputStream(FileDescriptor.out));
                }
                try (OutputFile target = new OutputFile(file, force, null)) {
                    long bytes = in.transferTo(target.stream());
                    target.commit();
                    return bytes;
                }
            }
        }
    }

    @Command(name = "ls", description = "List blobs by name, with their sizes, compressed sizes and times.")
    static final class ListAll extends DataCommand {
        @Parameters(arity = "0..1", paramLabel = "PREFIX", description = "Only the names that begin with this.")
        private String prefix = "";

        @Override
        void run(Engine plait) {
            if (BlobStore.exists(plait)) {
                BlobStore.open(plait)
                        .list(prefix)
                        .takeWhile(blob -> out.isWanted())
                        .forEach(blob -> show(out, blob));
            }
        }
    }

    @Command(name = "rm", description = "Delete blobs. If one name is unknown, it deletes none.")
    static final class Remove extends DataCommand {
        @Parameters(arity = "1..*", paramLabel = "NAME")
        private List<String> names;

        @Override
        void run(Engine plait) {
            BlobStore blobs = holding(plait, names.get(0));
            plait.transact(() -> {
                for (String name : new LinkedHashSet<>(names)) {
                    if (!blobs.delete(name)) {
                        throw new PlaitException(
                                "There is no blob '" + name + "', so nothing was deleted. See plait blob ls.");
                    }
                }
            });
            tidy(out, blobs);
        }
    }

    @Command(name = "gc", description = "Free the chunks that nothing needs now, and print how many they were.")
    static final class Collect extends DataCommand {
        @Option(
                names = "--set-retention",
                paramLabel = "TIME",
                converter = Durations.class,
                description = "From now on, keep deleted blobs for this long, like 0, 90s or 7d. At first it is 10m.")
        private @Nullable Duration retention;

        @Override
        void run(Engine plait) {
            long freed = 0;
            if (retention != null || BlobStore.exists(plait)) {
                BlobStore blobs = BlobStore.open(plait);
                if (retention != null) {
                    blobs.setRetention(retention);
                }
                freed = blobs.collect();
                out.note("Deleted blobs are kept for " + blobs.retention().toSeconds() + " s.");
            }
            out.value(out.isJson() ? Output.facts("chunksFreed", freed) : "chunks freed: " + freed);
        }
    }
}
