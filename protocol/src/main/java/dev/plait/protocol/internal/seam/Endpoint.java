package dev.plait.protocol.internal.seam;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A host and port. The host is resolved anew for every connection. */
public record Endpoint(String host, int port) {
    private static final Pattern FORM = Pattern.compile("(?:\\[([0-9a-fA-F:.%\\w]+)]|([\\w.-]+)):(\\d{1,5})");

    /** Parses {@code HOST:PORT} or {@code [IPV6]:PORT}; the exception's message is for the user. */
    public static Endpoint parse(String text) {
        Matcher matcher = FORM.matcher(text.strip());
        if (!matcher.matches() || Integer.parseInt(matcher.group(3)) > 65535) {
            throw new IllegalArgumentException("'" + text + "' is not HOST:PORT with a port up to 65535."
                    + " Write it like 127.0.0.1:7400 or [::1]:7400.");
        }
        String host = matcher.group(1) != null ? matcher.group(1) : matcher.group(2);
        return new Endpoint(host, Integer.parseInt(matcher.group(3)));
    }

    public void write(ByteWriter out) {
        out.string(host).varLong(port);
    }

    public static Endpoint read(ByteReader in) {
        return new Endpoint(in.string(255), in.varInt(65535));
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
