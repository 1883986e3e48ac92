package dev.plait.benchmarks.internal;

import dev.plait.runtime.PlaitException;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The proxies under test and the web server behind them, each one process on loopback, set up alike. */
final class TlsServers implements AutoCloseable {
    static final List<String> SYSTEMS = List.of("plait", "nginx", "haproxy");
    static final int BULK_BYTES = 16 << 20;

    record Running(Process process, int port) {
        /** Of all its threads, the JVM's compilers and collector too. */
        double cpuSeconds() {
            return process.info().totalCpuDuration().orElseThrow().toNanos() / 1e9;
        }

        double residentMebibytes() throws IOException {
            String line = Files.readAllLines(proc("status")).stream()
                    .filter(each -> each.startsWith("VmRSS:"))
                    .findFirst()
                    .orElseThrow();
            return Double.parseDouble(line.replaceAll("\\D", "")) / 1024;
        }

        long openFiles() throws IOException {
            try (Stream<Path> files = Files.list(proc("fd"))) {
                return files.count();
            }
        }

        private Path proc(String name) {
            return Path.of("/proc", String.valueOf(process.pid()), name);
        }
    }

    private final TlsPeers peers;
    private final Path directory;
    private final List<Process> started = new ArrayList<>();

    TlsServers(TlsPeers peers, Path directory) {
        this.peers = peers;
        this.directory = directory;
    }

    /** 10,000, unless a process may not open the two sockets that each takes. */
    static int connectionsThatFit() {
        long files = ((com.sun.management.UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
                .getMaxFileDescriptorCount();
        return (int) Math.min(10_000, (files - 300) / 2);
    }

    /** Returns its port. {@code /small} is 100 bytes. */
    int startBackend(int core) throws IOException, InterruptedException {
        for (String key : List.of("rsa", "ecdsa")) {
            String command =
                    "openssl req -x509 -nodes -days 2 -subj /CN=%s.test -addext subjectAltName=DNS:%s.test -keyout %s.pem -out %s.pem -newkey "
                                    .replace("%s", key)
                            + (key.equals("rsa") ? "rsa:2048" : "ec -pkeyopt ec_paramgen_curve:P-256");
            Jvms.output(peers.on(core, List.of(command.split(" ")))
                    .directory(directory.toFile())
                    .redirectErrorStream(true));
        }
        Files.write(directory.resolve("bulk"), new byte[BULK_BYTES]);
        int port = freePort();
        return nginx(core, port, """
                events { worker_connections 30000; }
                http {
                  access_log off; sendfile on; server_tokens off; keepalive_requests 2000000000; keepalive_timeout 1h;
                  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
                  server { listen 127.0.0.1:%d backlog=4096; root .; location = /small { return 200 "%s"; } }
                }
                """.formatted(port, "x".repeat(100))).port();
    }

    /** The peers' buffers are raised from 16 KiB to the size of Plait's reads, or left as they come. */
    Running startProxy(String system, String key, int core, int backend, boolean largeBuffers)
            throws IOException, InterruptedException {
        int port = freePort();
        String pem = key + ".pem";
        int bufferBytes = largeBuffers ? 128 << 10 : 16 << 10;
        if (system.equals("nginx")) {
            return nginx(
                    core, port, peers.nginxStreamDirective() + """
                    events { worker_connections 30000; }
                    stream { server {
                      listen 127.0.0.1:%d ssl backlog=4096; ssl_protocols TLSv1.2 TLSv1.3;
                      ssl_certificate %s; ssl_certificate_key %s; proxy_buffer_size %d; proxy_pass 127.0.0.1:%d;
                    } }
                    """.formatted(port, pem, pem, bufferBytes, backend));
        }
        if (system.equals("haproxy")) {
            Path config = Files.writeString(directory.resolve(port + ".cfg"), """
                    global
                      nbthread 1
                      maxconn %d
                      tune.bufsize %d
                    listen tls
                      mode tcp
                      timeout connect 5s
                      timeout client 1h
                      timeout server 1h
                      bind 127.0.0.1:%d ssl crt %s
                      server backend 127.0.0.1:%d
                    """.formatted(
                            connectionsThatFit() + 50, bufferBytes, port, pem, backend));
            return start(core, port, List.of("haproxy", "-db", "-f", config.toString()));
        }
        List<String> options = Pattern.compile("\\s+")
                .splitAsStream(System.getenv().getOrDefault("PLAIT_JAVA_OPTS", ""))
                .filter(word -> !word.isEmpty())
                .toList();
        return start(
                core,
                port,
                Jvms.java(
                                options,
                                "dev.plait.cli.Main",
                                "proxy",
                                "--gpu",
                                "off",
                                "--listen",
                                "127.0.0.1:" + port,
                                "--cert",
                                pem,
                                "--backend",
                                "127.0.0.1:" + backend)
                        .command());
    }

    @Override
    public void close() {
        started.forEach(process -> process.destroyForcibly().onExit().join());
    }

    private Running nginx(int core, int port, String body) throws IOException, InterruptedException {
        Path config = Files.writeString(
                directory.resolve(port + ".conf"), "daemon off; master_process off; pid " + port + ".pid;\n" + body);
        return start(
                core,
                port,
                List.of(
                        "nginx",
                        "-e",
                        "stderr",
                        "-p",
                        directory.toString(),
                        "-c",
                        config.toString(),
                        "-g",
                        "error_log stderr crit;"));
    }

    private Running start(int core, int port, List<String> command) throws IOException, InterruptedException {
        Process process = Jvms.start(
                peers.on(core, command).directory(directory.toFile()).redirectOutput(ProcessBuilder.Redirect.DISCARD));
        started.add(process);
        for (int attempt = 0; attempt < 1200 && process.isAlive(); attempt++) {
            try (Socket unused = new Socket(InetAddress.getLoopbackAddress(), port)) {
                return new Running(process, port);
            } catch (ConnectException notYet) {
                Thread.sleep(50);
            }
        }
        throw new PlaitException(command.get(0) + " did not start; its own message is above.");
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}
