package dev.plait.benchmarks.internal;

import static java.util.Objects.requireNonNull;

import dev.plait.benchmarks.internal.TlsServers.Running;
import dev.plait.cli.internal.ScratchDirectory;
import dev.plait.runtime.PlaitException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * Each proxy has one core, and h2load and the backend share another. That core is often the first to fill, so beside the
 * throughput stands the work done for each second of the proxy's own processor time. The systems take turns.
 */
@Command(
        name = "proxy",
        description = "Handshakes, requests, bulk bytes and idle connections, beside nginx and haproxy.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class ProxyCommand implements Callable<Integer> {
    private static final Pattern FINISHED = Pattern.compile("finished in ([\\d.]+)(s|ms|us),");

    private static final int BURST = 500;

    enum Case {
        RSA,
        ECDSA,
        REQUESTS,
        BULK,
        IDLE
    }

    @Mixin
    private Report report;

    @Option(names = "--rounds", paramLabel = "N", description = "Default: 5, or 1 with --quick.")
    private @Nullable Integer givenRounds;

    @Option(
            names = "--seconds",
            paramLabel = "N",
            description = "About how long a round takes (default: 4, or 1 with --quick).")
    private @Nullable Integer givenSeconds;

    @Option(
            names = "--warm-up",
            paramLabel = "SECONDS",
            description = "For the JVM's compilers, in each case (default: 30, or 3 with --quick).")
    private @Nullable Integer givenWarmUp;

    @Option(
            names = "--cases",
            split = ",",
            paramLabel = "CASE",
            description = "Some of rsa, ecdsa, requests, bulk and idle.")
    private List<Case> cases = List.of(Case.values());

    private TlsPeers peers;
    private int loadCore;

    @Override
    public Integer call() throws IOException, InterruptedException {
        int[] cores = allowedCores();
        loadCore = cores[0];
        peers = new TlsPeers();
        try (ScratchDirectory scratch = ScratchDirectory.create("plait-bench");
                TlsServers web = new TlsServers(peers, scratch.path())) {
            int backend = web.startBackend(loadCore);
            for (Case each : cases) {
                try (TlsServers servers = new TlsServers(peers, scratch.path())) {
                    Map<String, Running> proxies = new LinkedHashMap<>();
                    for (String system : TlsServers.SYSTEMS) {
                        proxies.put(
                                system,
                                servers.startProxy(
                                        system,
                                        each == Case.RSA ? "rsa" : "ecdsa",
                                        cores[cores.length - 1],
                                        backend,
                                        each == Case.BULK));
                    }
                    if (each == Case.IDLE) {
                        measureIdle(proxies);
                    } else {
                        measure(each, proxies);
                    }
                }
            }
        }
        return 0;
    }

    private void measure(Case load, Map<String, Running> proxies) throws IOException, InterruptedException {
        String name = switch (load) {
            case RSA -> "handshakes/rsa-2048";
            case ECDSA -> "handshakes/ecdsa-p256";
            case REQUESTS -> "keep-alive";
            default -> "bulk";
        };
        int rounds = report.count("--rounds", givenRounds, 5, 1);
        int seconds = report.count("--seconds", givenSeconds, 4, 1);
        report.progress(name + ": warming up");
        Map<String, Integer> requests = new HashMap<>();
        for (var proxy : proxies.entrySet()) {
            int warmUp = proxy.getKey().equals("plait") ? report.count("--warm-up", givenWarmUp, 30, 3) : 1;
            requests.put(proxy.getKey(), seconds * warmUp(load, proxy.getValue(), warmUp));
        }
        Map<String, List<Double>> bySecond = new LinkedHashMap<>();
        Map<String, List<Double>> byCpuSecond = new LinkedHashMap<>();
        for (int round = 1; round <= rounds; round++) {
            report.progress(name + ": round " + round + " of " + rounds);
            for (var proxy : proxies.entrySet()) {
                double cpuBefore = proxy.getValue().cpuSeconds();
                int count = requireNonNull(requests.get(proxy.getKey()));
                double elapsed = run(load, proxy.getValue(), count);
                double work = (double) count * (load == Case.BULK ? TlsServers.BULK_BYTES >> 20 : 1);
                bySecond.computeIfAbsent(proxy.getKey(), system -> new ArrayList<>())
                        .add(work / elapsed);
                byCpuSecond
                        .computeIfAbsent(proxy.getKey(), system -> new ArrayList<>())
                        .add(work / (proxy.getValue().cpuSeconds() - cpuBefore));
            }
        }
        String unit = load == Case.BULK ? "MiB/s" : "op/s";
        bySecond.forEach((system, samples) -> report.figure(name, system, "throughput", unit, samples));
        byCpuSecond.forEach((system, samples) -> report.figure(name, system, "per-cpu-second", unit, samples));
    }

    /** Returns the requests that it then serves in a second. */
    private int warmUp(Case load, Running proxy, int seconds) throws IOException, InterruptedException {
        int least = load == Case.BULK ? 8 : 128;
        int count = least;
        for (double spent = 0; spent < seconds; ) {
            double elapsed = run(load, proxy, count);
            spent += elapsed;
            count = Math.max(least, (int) (count / elapsed));
        }
        return count;
    }

    /** Returns the seconds that it took. */
    private double run(Case load, Running proxy, int count) throws IOException, InterruptedException {
        if (load == Case.REQUESTS || load == Case.BULK) {
            return time(proxy, load == Case.BULK ? "/bulk" : "/small", load == Case.BULK ? 4 : 64, count);
        }
        // An h2load client that reconnects resumes its session, so each makes just one connection.
        double seconds = 0;
        for (int left = count; left > 0; left -= BURST) {
            seconds += time(proxy, "/small", Math.min(left, BURST), Math.min(left, BURST));
        }
        return seconds;
    }

    private double time(Running proxy, String path, int clients, int count) throws IOException, InterruptedException {
        String output = Jvms.output(h2load(proxy, path, "-c" + clients, "-n" + count, "-N60"));
        Matcher time = FINISHED.matcher(output);
        if (!time.find()
                || !output.contains("status codes: " + count + " 2xx")
                || !output.contains(count + " succeeded, 0 failed")) {
            throw new PlaitException("Requests failed, so there is no figure.\n" + output);
        }
        return Double.parseDouble(time.group(1))
                / (time.group(2).equals("s") ? 1 : time.group(2).equals("ms") ? 1e3 : 1e6);
    }

    /** Each connection makes one request, and then waits a quarter of an hour to make its second. */
    private void measureIdle(Map<String, Running> proxies) throws IOException, InterruptedException {
        int count = Math.min(report.quick ? 500 : 10_000, TlsServers.connectionsThatFit());
        for (var each : proxies.entrySet()) {
            report.progress("idle: " + each.getKey());
            Running proxy = each.getValue();
            long files = proxy.openFiles() + 2L * count;
            Process clients = Jvms.start(h2load(
                            proxy,
                            "/small",
                            "-c" + count,
                            "-n" + 2 * count,
                            "--rps=0.001",
                            "--rate=25",
                            "--rate-period=50ms")
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD));
            try {
                // The probe that found the port open may have been among the files.
                for (int waited = 0; proxy.openFiles() < files - 1; waited++) {
                    if (waited == 120 || !clients.isAlive()) {
                        throw new PlaitException(each.getKey() + " did not hold " + count
                                + " connections. Its own message may be above.");
                    }
                    Thread.sleep(1000);
                }
                Thread.sleep(1000);
                report.figure("idle/" + count, each.getKey(), "memory", "MiB", List.of(proxy.residentMebibytes()));
            } finally {
                clients.destroyForcibly().waitFor();
            }
        }
    }

    private ProcessBuilder h2load(Running proxy, String path, String... options) {
        List<String> command =
                new ArrayList<>(List.of("h2load", "--h1", "--groups=X25519", "--tls13-ciphers=TLS_AES_128_GCM_SHA256"));
        command.addAll(List.of(options));
        command.add("https://127.0.0.1:" + proxy.port() + path);
        return peers.on(loadCore, command);
    }

    private static int[] allowedCores() throws IOException {
        Path status = Path.of("/proc/self/status");
        if (!Files.exists(status)) {
            throw new PlaitException("This benchmark runs only on Linux.");
        }
        String line = Files.readAllLines(status).stream()
                .filter(each -> each.startsWith("Cpus_allowed_list"))
                .findFirst()
                .orElseThrow();
        return Pattern.compile("\\d+")
                .matcher(line)
                .results()
                .mapToInt(number -> Integer.parseInt(number.group()))
                .toArray();
    }
}
