package dev.plait.proxy.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import dev.plait.proxy.internal.tls.TlsSession;
import dev.plait.runtime.PlaitException;
import io.netty.util.NetUtil;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A line of JSON for each connection that ends. Its own thread writes them, so a stalled disk costs lines and never
 * traffic. When the file is moved away, as logrotate does, a new one is started.
 */
final class AccessLog {
    private static final Logger LOG = LoggerFactory.getLogger(AccessLog.class);
    private static final int MAX_WAITING_LINES = 65_536;
    private static final int MAX_TEXT_CHARS = 512;
    private static final JsonFactory JSON =
            JsonFactory.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

    private final Path path;
    private final LongAdder dropped;
    private final BlockingQueue<String> waiting = new LinkedBlockingQueue<>(MAX_WAITING_LINES);
    private final Thread writer = new Thread(this::write, "plait-proxy-log");
    private volatile boolean closed;

    // The writer's own.
    private OutputStream out;
    private @Nullable Object fileKey;
    private boolean failing;

    AccessLog(Path path, LongAdder dropped) {
        this.path = path;
        this.dropped = dropped;
        try {
            out = open();
        } catch (IOException e) {
            throw new PlaitException(
                    "The access log cannot be opened: " + e.getMessage() + ". Name a file that this user may write.",
                    e);
        }
        writer.setDaemon(true);
        writer.start();
    }

    /** On the connection's event loop. */
    void add(Connection connection) {
        if (!waiting.offer(line(connection))) {
            dropped.increment();
        }
    }

    void close() {
        closed = true;
        try {
            writer.join(TimeUnit.SECONDS.toMillis(5));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static String line(Connection connection) {
        StringWriter line = new StringWriter();
        try (JsonGenerator json = JSON.createGenerator(line)) {
            json.writeStartObject();
            json.writeNumberField("v", 1);
            text(json, "time", Instant.ofEpochMilli(System.currentTimeMillis()));
            text(
                    json,
                    "client",
                    connection.clientAddress == null ? null : NetUtil.toSocketAddressString(connection.clientAddress));
            text(json, "sni", connection.serverName);
            text(json, "route", connection.routeName);
            TlsSession.Details tls = connection.details;
            if (tls != null) {
                text(json, "tls", tls.version());
                text(json, "cipher", tls.cipher());
                text(json, "alpn", tls.protocol());
                json.writeBooleanField("resumed", tls.resumed());
                text(
                        json,
                        "client_subject",
                        tls.client() == null
                                ? null
                                : tls.client().getSubjectX500Principal().getName());
            }
            text(json, "backend", connection.backend);
            json.writeNumberField("bytes_in", connection.bytesFromClient);
            json.writeNumberField("bytes_out", connection.bytesToClient);
            json.writeNumberField("ms", TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - connection.startNanos));
            text(json, "outcome", connection.outcome.label());
            text(json, "cause", connection.cause);
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return line + "\n";
    }

    private static void text(JsonGenerator json, String name, @Nullable Object value) throws IOException {
        if (value != null) {
            String text = value.toString();
            json.writeStringField(
                    name, text.length() <= MAX_TEXT_CHARS ? text : text.substring(0, MAX_TEXT_CHARS) + "...");
        }
    }

    /** Wakes ten times a second, so that no connection pays for waking it. */
    private void write() {
        List<String> lines = new ArrayList<>();
        for (boolean last = false; !last; lines.clear()) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
            last = closed;
            waiting.drainTo(lines);
            try {
                if (!lines.isEmpty()) {
                    followRotation();
                    out.write(String.join("", lines).getBytes(UTF_8));
                    failing = false;
                }
                if (last && !isStandardOutput()) {
                    out.close();
                }
            } catch (IOException e) {
                dropped.add(lines.size());
                if (!failing) {
                    LOG.warn("The access log {} is losing lines: {}", path, e.getMessage());
                }
                failing = true;
            }
        }
    }

    private void followRotation() throws IOException {
        if (!isStandardOutput() && !Objects.equals(fileKey, currentFileKey())) {
            OutputStream old = out;
            out = open();
            old.close();
        }
    }

    private OutputStream open() throws IOException {
        if (isStandardOutput()) {
            return new FileOutputStream(FileDescriptor.out);
        }
        OutputStream opened = new FileOutputStream(path.toFile(), true);
        fileKey = currentFileKey();
        return opened;
    }

    private @Nullable Object currentFileKey() throws IOException {
        try {
            return Files.readAttributes(path, BasicFileAttributes.class).fileKey();
        } catch (NoSuchFileException e) {
            return null;
        }
    }

    private boolean isStandardOutput() {
        return path.toString().equals("-");
    }
}
