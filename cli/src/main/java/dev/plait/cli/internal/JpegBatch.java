package dev.plait.cli.internal;

import dev.plait.codec.JpegCodec;
import dev.plait.codec.JpegCodec.Summary;
import dev.plait.runtime.PlaitException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** What compress and decompress share. A file that fails is reported, and the others are still done. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class JpegBatch {
    interface Naming {
        String outputName(String inputName) throws IOException;
    }

    interface Conversion {
        Summary convert(InputStream in, OutputStream out) throws IOException;
    }

    @Spec(Spec.Target.MIXEE)
    private CommandSpec spec;

    @Option(names = "--out", required = true, paramLabel = "DIR", description = "Where to write; created if missing.")
    private Path directory;

    @Option(names = "--threads", paramLabel = "N", description = "Default: one for each processor, up to 4.")
    private @Nullable Integer threads;

    @Option(names = "--force", description = "Replace output files that exist.")
    private boolean force;

    @Parameters(arity = "1..*", paramLabel = "FILE", description = "The input files. They are left as they are.")
    private List<Path> files;

    private final Map<Path, Path> sourceOf = new HashMap<>();

    JpegCodec codec() {
        try {
            return threads == null ? JpegCodec.create() : JpegCodec.create().withThreads(threads);
        } catch (IllegalArgumentException e) {
            throw new ParameterException(spec.commandLine(), "--" + e.getMessage());
        }
    }

    void warn(String text) {
        progress(spec.qualifiedName() + ": " + text);
    }

    int convert(String verb, Naming naming, Conversion conversion) {
        createDirectory();
        long start = System.nanoTime();
        List<Summary> done = new ArrayList<>();
        for (int i = 0; i < files.size(); i++) {
            Path file = files.get(i);
            try {
                Summary summary = convert(file, naming, conversion);
                done.add(summary);
                progress("[" + (i + 1) + "/" + files.size() + "] " + file + ": "
                        + sizes(summary.originalBytes(), summary.compressedBytes())
                        + (summary.modelledBytes() == 0 ? " (zstd alone)" : ""));
            } catch (IOException e) {
                warn(file + ": " + Commands.explain(e));
            }
        }
        long original = done.stream().mapToLong(Summary::originalBytes).sum();
        long compressed = done.stream().mapToLong(Summary::compressedBytes).sum();
        spec.commandLine()
                .getOut()
                .printf(
                        Locale.ROOT,
                        "%s %d of %d %s in %.1f s: %s%n",
                        verb,
                        done.size(),
                        files.size(),
                        files.size() == 1 ? "file" : "files",
                        (System.nanoTime() - start) / 1e9,
                        sizes(original, compressed));
        return done.size() == files.size() ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    private Summary convert(Path file, Naming naming, Conversion conversion) throws IOException {
        if (Files.isDirectory(file)) {
            throw new IOException("It is a directory. Name the files in it, as in " + file.resolve("*") + ".");
        }
        try (InputStream in = Files.newInputStream(file)) {
            Path target = directory.resolve(naming.outputName(String.valueOf(file.getFileName())));
            if (sourceOf.containsKey(target)) {
                throw new IOException(
                        target + " was just written from " + sourceOf.get(target) + ". Give this one another --out.");
            }
            try (OutputFile out = new OutputFile(target, force, file)) {
                Summary summary = conversion.convert(in, out.stream());
                out.commit();
                sourceOf.put(target, file);
                return summary;
            }
        }
    }

    private void createDirectory() {
        if (Files.isDirectory(directory)) {
            return;
        }
        try {
            Files.createDirectories(directory);
        } catch (FileAlreadyExistsException e) {
            throw new PlaitException(e.getFile() + " is not a directory. Choose another --out.");
        } catch (IOException e) {
            throw new PlaitException("Cannot create " + directory + ": " + Commands.explain(e));
        }
    }

    private void progress(String text) {
        spec.commandLine().getErr().println(Commands.printable(text).replace("\n", "\\n"));
    }

    private static String sizes(long original, long compressed) {
        String saved = compressed < original
                ? String.format(Locale.ROOT, "%.1f%%", 100 - 100.0 * compressed / original)
                : "nothing";
        return String.format(Locale.ROOT, "%,d bytes stored in %,d, %s saved", original, compressed, saved);
    }
}
