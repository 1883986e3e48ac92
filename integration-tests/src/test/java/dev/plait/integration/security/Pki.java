package dev.plait.integration.security;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.cli.Main;
import dev.plait.cli.internal.Commands;
import dev.plait.integration.process.Programs;
import dev.plait.runtime.DeniedException;
import dev.plait.runtime.Plait;
import dev.plait.server.PlaitServer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** An authority, made and used through the command line, in this process. */
record Pki(Path root) {
    Pki {
        succeed("certs", "init", "--ca", root.resolve("ca").toString());
    }

    static Programs.Result run(String... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Commands.of(Main.class)
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(arguments);
        return new Programs.Result(status, out.toString(), err.toString());
    }

    private static void succeed(String... arguments) {
        Programs.Result result = run(arguments);
        assertThat(result.status()).as(result.err()).isZero();
    }

    /** Returns the directory, which is named after the principal. */
    Path issue(String name, String options) {
        Path out = root.resolve(name);
        succeed(Stream.concat(
                        Stream.of("certs", "issue", name, "--force", "--ca=" + root.resolve("ca"), "--out=" + out),
                        Stream.of(options.split(" ")))
                .toArray(String[]::new));
        return out;
    }

    Path node(String name) {
        return issue(name, "--node --host 127.0.0.1");
    }

    void revoke(String name, Path... nodes) throws IOException {
        succeed("certs", "revoke", name, "--ca=" + root.resolve("ca"));
        for (Path node : nodes) {
            Files.copy(
                    root.resolve("ca/revoked.pem"), node.resolve("revoked.pem"), StandardCopyOption.REPLACE_EXISTING);
        }
    }

    PlaitServer.Builder server() {
        return PlaitServer.builder()
                .data(root.resolve("data"))
                .listen("127.0.0.1:0")
                .sync(false)
                .tls(node("node"));
    }

    static Plait connect(String url, Path credentials) {
        return Plait.builder(url).tls(credentials).connect();
    }

    static void eventually(ThrowingCallable check) throws Throwable {
        for (long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(30); ; Thread.sleep(100)) {
            try {
                check.call();
                return;
            } catch (AssertionError | DeniedException e) {
                if (System.nanoTime() - end > 0) {
                    throw e;
                }
            }
        }
    }
}
