package dev.plait.runtime.internal.client;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.runtime.PlaitException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What a URL names. */
public sealed interface StoreUrl {
    String FORMS = "Use mem:, file:DIR or plait://HOST:PORT[,HOST:PORT...].";

    /** A store in this process, in memory if there is no directory. */
    record Embedded(@Nullable Path directory) implements StoreUrl {}

    record Remote(List<Endpoint> endpoints) implements StoreUrl {}

    static StoreUrl parse(String url) {
        String text = requireNonNull(url, "url").strip();
        int colon = text.indexOf(':');
        String rest = text.substring(colon + 1);
        try {
            return switch (text.substring(0, colon + 1).toLowerCase(Locale.ROOT)) {
                case "mem:" -> memory(rest);
                case "file:" -> new Embedded(directory(rest));
                case "plait:" -> new Remote(endpoints(rest));
                default -> throw new IllegalArgumentException("It does not begin with a known scheme. " + FORMS);
            };
        } catch (IllegalArgumentException e) {
            throw new PlaitException("'" + url + "' is not a Plait URL. " + e.getMessage());
        }
    }

    private static StoreUrl memory(String rest) {
        if (!rest.isEmpty()) {
            throw new IllegalArgumentException("A mem: store is private, so it takes no name. Write just mem:.");
        }
        return new Embedded(null);
    }

    /** {@code file:///DIR} is a URI, as {@link Path#toUri} writes it; any other form is a path as it stands. */
    private static Path directory(String rest) {
        if (rest.isEmpty()) {
            throw new IllegalArgumentException("It names no directory. Write it like file:data.");
        }
        if (rest.startsWith("~")) {
            throw new IllegalArgumentException("Only a shell expands '~'. Write the directory in full.");
        }
        if (rest.startsWith("///")) {
            try {
                return Path.of(new URI("file:" + rest));
            } catch (URISyntaxException notEscaped) {
                return Path.of(rest.substring(2));
            }
        }
        if (rest.startsWith("//")) {
            throw new IllegalArgumentException("Two slashes would name a host. Write file:" + rest.substring(2)
                    + " for a relative directory, or file:" + rest.substring(1) + " for an absolute one.");
        }
        return Path.of(rest);
    }

    private static List<Endpoint> endpoints(String rest) {
        if (!rest.startsWith("//")) {
            throw new IllegalArgumentException("Two slashes must follow the scheme. " + FORMS);
        }
        List<Endpoint> endpoints = new ArrayList<>();
        for (String part : rest.substring(2).replaceFirst("/$", "").split(",", -1)) {
            Endpoint endpoint = Endpoint.parse(part);
            if (endpoint.port() == 0) {
                throw new IllegalArgumentException("No server has port 0. Use the port that the server printed.");
            }
            endpoints.add(endpoint);
        }
        return endpoints;
    }
}
