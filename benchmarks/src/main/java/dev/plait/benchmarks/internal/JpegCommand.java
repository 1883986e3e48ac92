package dev.plait.benchmarks.internal;

import dev.plait.benchmarks.internal.JpegSystem.Trial;
import dev.plait.codec.JpegCodec;
import dev.plait.codec.JpegCodec.Level;
import dev.plait.runtime.PlaitException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The systems take turns on each file, so that a noisy moment hits them alike. */
@Command(name = "jpeg", description = "Recompress directories of JPEGs, beside Lepton (which cargo builds).")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class JpegCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Mixin
    private Report report;

    @Parameters(
            paramLabel = "DIR",
            defaultValue = "${env:PLAIT_JPEG_CORPUS:-shared/jpeg}",
            description = "Each directory of JPEGs in or below these is a case (default: ${DEFAULT-VALUE}).")
    private List<Path> roots;

    @Option(names = "--rounds", paramLabel = "N", description = "Default: 3, or 1 with --quick.")
    private @Nullable Integer givenRounds;

    @Option(names = "--no-lepton", description = "Measure Plait alone.")
    private boolean alone;

    private final Map<String, JpegSystem> systems = new LinkedHashMap<>();

    @Override
    public Integer call() throws IOException, InterruptedException {
        int rounds = report.count("--rounds", givenRounds, 3, 1);
        Map<Path, List<Path>> cases = findCases();
        JpegCodec.missingLibrary().ifPresent(problem -> {
            throw new PlaitException(problem);
        });
        systems.put("plait", JpegSystem.plait(Level.DEFAULT));
        systems.put("plait-best", JpegSystem.plait(Level.BEST));
        report.progress(alone ? "Starting." : "Building Lepton, if need be.");
        try (LeptonPeer lepton = alone ? null : new LeptonPeer()) {
            if (lepton != null) {
                systems.put("lepton", lepton);
            }
            for (Map.Entry<Path, List<Path>> each : cases.entrySet()) {
                String name = String.valueOf(each.getKey().getFileName()).replaceAll("[^\\w.-]", "_");
                measure(name, each.getValue(), rounds);
            }
        }
        return 0;
    }

    private Map<Path, List<Path>> findCases() throws IOException {
        Map<Path, List<Path>> cases = new LinkedHashMap<>();
        for (Path root : roots) {
            if (Files.isDirectory(root)) {
                try (Stream<Path> all = Files.walk(root.toRealPath())) {
                    all.filter(file -> file.toString().matches("(?i).*\\.jpe?g") && Files.isRegularFile(file))
                            .sorted()
                            .forEach(file -> cases.computeIfAbsent(file.getParent(), parent -> new ArrayList<>())
                                    .add(file));
                }
            } else {
                throw new ParameterException(spec.commandLine(), root + " is not a directory. Name one with JPEGs.");
            }
        }
        if (cases.isEmpty()) {
            throw new ParameterException(spec.commandLine(), "There is no .jpg or .jpeg file in " + roots + ".");
        }
        return cases;
    }

    private void measure(String name, List<Path> files, int rounds) throws IOException, InterruptedException {
        List<Long> sizes = new ArrayList<>();
        for (Path file : files) {
            sizes.add(Files.size(file));
        }
        round(files.subList(0, 1), 2); // Warms up.
        for (int threads = 1; threads <= 2; threads++) {
            String timed = name + (threads == 1 ? "/1-thread" : "/2-threads");
            List<Map<String, List<Trial>>> results = new ArrayList<>();
            for (int i = 1; i <= rounds; i++) {
                report.progress(timed + ": round " + i + " of " + rounds);
                results.add(round(files, threads));
            }
            for (String system : systems.keySet()) {
                List<List<Trial>> own = results.stream()
                        .map(result -> result.getOrDefault(system, List.of()))
                        .toList();
                if (threads == 1) {
                    reportSizes(name, system, sizes, own.get(0));
                }
                report.figure(timed, system, "encode", "MB/s", speeds(sizes, own, Trial::encodeNanos));
                report.figure(timed, system, "throughput", "MB/s", speeds(sizes, own, Trial::decodeNanos));
            }
        }
        for (Level level : Level.values()) {
            double most = 0;
            for (Path file : report.quick ? files.subList(0, 1) : files) {
                most = Math.max(
                        most,
                        JpegMemory.mebibytesToDecode(file, JpegCodec.create().withLevel(level)));
            }
            report.figure(name, level == Level.BEST ? "plait-best" : "plait", "decode-memory", "MiB", List.of(most));
        }
    }

    private Map<String, List<Trial>> round(List<Path> files, int threads) throws IOException {
        Map<String, List<Trial>> trials = new LinkedHashMap<>();
        for (Path file : files) {
            for (Map.Entry<String, JpegSystem> system : systems.entrySet()) {
                trials.computeIfAbsent(system.getKey(), key -> new ArrayList<>())
                        .add(system.getValue().run(file, threads));
            }
        }
        return trials;
    }

    private void reportSizes(String name, String system, List<Long> sizes, List<Trial> trials) {
        double original = sizes.stream().mapToLong(size -> size).sum();
        double compressed = trials.stream().mapToLong(Trial::compressedBytes).sum();
        double others =
                (double) trials.stream().filter(trial -> !trial.modelled()).count();
        report.figure(name, system, "saved", "%", List.of(100 - 100 * compressed / Math.max(1, original)));
        report.figure(name, system, "not-modelled", "files", List.of(others));
    }

    /** Original bytes a second, of the files that the system models. */
    private static List<Double> speeds(List<Long> sizes, List<List<Trial>> rounds, ToLongFunction<Trial> time) {
        List<Double> speeds = new ArrayList<>();
        for (List<Trial> trials : rounds) {
            double bytes = 0;
            double nanos = 0;
            for (int i = 0; i < trials.size(); i++) {
                if (trials.get(i).modelled()) {
                    bytes += sizes.get(i).doubleValue();
                    nanos += (double) time.applyAsLong(trials.get(i));
                }
            }
            speeds.add(1000 * bytes / Math.max(1, nanos));
        }
        return speeds;
    }
}
