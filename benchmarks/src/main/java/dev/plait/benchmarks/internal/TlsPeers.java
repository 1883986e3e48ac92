package dev.plait.benchmarks.internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The outside programs of the proxy's benchmark. */
final class TlsPeers {
    private static final String PACKAGES = "nginx libnginx-mod-stream haproxy nghttp2-client";
    private static final String STREAM_MODULE = "usr/lib/nginx/modules/ngx_stream_module.so";
    private static final List<String> PROGRAMS = List.of("nginx", "haproxy", "h2load");

    private final Installed programs = new Installed("tls-peers");
    private final Path unpacked = programs.unpacked();

    TlsPeers() throws IOException, InterruptedException {
        if (!PROGRAMS.stream().allMatch(name -> programs.find(name).isPresent()) || !hasStream()) {
            programs.fetch(PACKAGES);
        }
    }

    /** A command line for a program that is bound to one core. */
    ProcessBuilder on(int core, List<String> command) {
        List<String> pinned = new ArrayList<>(
                List.of(programs.locate("taskset"), "-c", String.valueOf(core), programs.locate(command.get(0))));
        pinned.addAll(command.subList(1, command.size()));
        ProcessBuilder program = new ProcessBuilder(pinned).redirectError(ProcessBuilder.Redirect.INHERIT);
        String libraries = Stream.of("lib", "usr/lib")
                .flatMap(directory -> Stream.of("/x86_64-linux-gnu", "/aarch64-linux-gnu")
                        .map(triplet -> unpacked.resolve(directory + triplet).toString()))
                .collect(Collectors.joining(":"));
        program.environment().merge("LD_LIBRARY_PATH", libraries, (given, own) -> given + ":" + own);
        return program;
    }

    /** Empty where the module is built in. */
    String nginxStreamDirective() {
        return Stream.of(Path.of("/"), unpacked)
                .map(root -> root.resolve(STREAM_MODULE))
                .filter(Files::exists)
                .findFirst()
                .map(module -> "load_module \"" + module + "\";")
                .orElse("");
    }

    private boolean hasStream() {
        return !nginxStreamDirective().isEmpty() || !Files.exists(Path.of("/etc/debian_version"));
    }
}
