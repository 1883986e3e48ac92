package dev.plait.cli.internal;

import dev.plait.codec.JpegCodec;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Works on local files; it needs no store. */
@Command(
        name = "jpeg",
        description = "Make JPEG files smaller, and restore them byte for byte.",
        subcommands = {JpegCommand.Compress.class, JpegCommand.Decompress.class})
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class JpegCommand {
    private static final String SUFFIX = ".plj";

    private JpegCommand() {}

    @Command(name = "compress", description = "Write DIR/<file name>.plj for each file, JPEG or not.")
    static final class Compress implements Callable<Integer> {
        @Option(names = "--best", description = "Save more, at under a third of the speed in both directions.")
        private boolean best;

        @Mixin
        private JpegBatch batch;

        @Override
        public Integer call() {
            JpegCodec codec = batch.codec().withLevel(best ? JpegCodec.Level.BEST : JpegCodec.Level.DEFAULT);
            JpegCodec.missingLibrary().ifPresent(problem -> batch.warn("Using zstd alone. " + problem));
            return batch.convert("Compressed", name -> name + SUFFIX, codec::compress);
        }
    }

    @Command(name = "decompress", description = "Write DIR/<file name without .plj> for each file.")
    static final class Decompress implements Callable<Integer> {
        @Mixin
        private JpegBatch batch;

        @Override
        public Integer call() {
            return batch.convert("Restored", Decompress::originalName, batch.codec()::decompress);
        }

        private static String originalName(String name) throws IOException {
            int length = name.length() - SUFFIX.length();
            if (length < 1 || !name.regionMatches(true, length, SUFFIX, 0, SUFFIX.length())) {
                throw new IOException("Its name does not end in .plj. If compress wrote it, rename it to NAME.plj.");
            }
            return name.substring(0, length);
        }
    }
}
