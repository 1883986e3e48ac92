package dev.plait.runtime.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.protocol.internal.tls.Tokens;
import dev.plait.runtime.PlaitException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a URL names. */
public sealed interface StoreUrl {
    String FORMS = "Use mem:, file:DIR or plait://HOST:PORT[,HOST:PORT...].";

    /** A store in this process, in memory if there is no directory. */
    record Embedded(@Nullable Path directory) implements StoreUrl {}

    /** Servers, and where the client's credentials are. A URL never holds a secret itself. */
    record Remote(
            List<Endpoint> endpoints,
            @Nullable Path tls,
            @Nullable Path tokenFile,
            @Nullable String tokenVariable) implements StoreUrl {}

    String TLS = "tls";
    String TOKEN_FILE = "token-file";
    String TOKEN_VARIABLE = "token-env";

    /** A server's URL with one more parameter. */
    static String with(String url, String parameter, Path value) {
        return url.strip() + (url.contains("?") ? "&" : "?") + parameter + "="
                + URLEncoder.encode(value.toAbsolutePath().toString(), UTF_8).replace("+", "%20");
    }

    /** For messages: without the places where somebody may have put a secret by mistake. */
    static String shown(String url) {
        String bare = url.replaceFirst("(?s)\\?.*", "?...").replaceFirst("(?s)//.*@", "//...@");
        return Tokens.occursIn(bare) ? "..." : bare;
    }

    static StoreUrl parse(String url) {
        String text = requireNonNull(url, "url").strip();
        int colon = text.indexOf(':');
        String rest = text.substring(colon + 1);
        try {
            return switch (text.substring(0, colon + 1).toLowerCase(Locale.ROOT)) {
                case "mem:" -> memory(rest);
                case "file:" -> new Embedded(directory(rest));
                case "plait:" -> remote(rest);
                default -> throw new IllegalArgumentException("It does not begin with a known scheme. " + FORMS);
            };
        } catch (IllegalArgumentException e) {
            throw new PlaitException("'" + shown(url) + "' is not a Plait URL. " + e.getMessage());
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

    private static StoreUrl remote(String rest) {
        String[] halves = rest.split("\\?", 2);
        if (halves[0].contains("@") || Tokens.occursIn(rest)) {
            throw new IllegalArgumentException("A URL is shown in many places, so it takes no password or token."
                    + " Name a file with token-file=FILE, or an environment variable with token-env=NAME.");
        }
        Map<String, String> given = halves.length == 1 ? Map.of() : parameters(halves[1]);
        String variable = given.get(TOKEN_VARIABLE);
        if (!given.isEmpty() && !given.containsKey(TLS)) {
            throw new IllegalArgumentException("A token is sent only under TLS. Add tls=DIR, where DIR has ca.pem.");
        } else if (variable != null && given.containsKey(TOKEN_FILE)) {
            throw new IllegalArgumentException("It has both token-file and token-env. Keep one.");
        }
        return new Remote(endpoints(halves[0]), path(given.get(TLS)), path(given.get(TOKEN_FILE)), variable);
    }

    private static Map<String, String> parameters(String query) {
        Map<String, String> given = new LinkedHashMap<>();
        for (String parameter : query.split("&", -1)) {
            String[] sides = parameter.split("=", 2);
            String name = sides[0].strip().toLowerCase(Locale.ROOT);
            if (!List.of(TLS, TOKEN_FILE, TOKEN_VARIABLE).contains(name) || sides.length == 1 || sides[1].isBlank()) {
                throw new IllegalArgumentException("After '?' it takes only tls=DIR, token-file=FILE and"
                        + " token-env=NAME, with '&' between them.");
            }
            // A path stands as it is, except for complete escapes.
            String value = sides[1].strip().replace("+", "%2B").replaceAll("%(?!\\p{XDigit}{2})", "%25");
            if (given.put(name, URLDecoder.decode(value, UTF_8)) != null) {
                throw new IllegalArgumentException("It has been given " + name + " twice. Give it once.");
            }
        }
        return given;
    }

    private static @Nullable Path path(@Nullable String text) {
        if (text != null && text.startsWith("~")) {
            throw new IllegalArgumentException("Only a shell expands '~'. Write the path in full.");
        }
        return text == null ? null : Path.of(text);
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
