package dev.plait.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.runtime.PlaitException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads lines of {@code key = value}, as editors and shells save them. */
final class ConfigFile {
    private static final int MAX_BYTES = 1 << 20;
    private static final int MAX_LINE_CHARS = 8192;
    private static final Pattern SETTING = Pattern.compile("([^=:]*[^=:\\h])\\h*[=:]\\h*(.*)", Pattern.DOTALL);
    private static final Pattern QUOTED = Pattern.compile("(?:\"([^\"]*)\"|'([^']*)'|[“”]([^“”]*)[“”])\\h*(?:#.*)?");

    /**
     * One key with its value.
     *
     * @param source where it stands, for messages
     */
    record Setting(String source, String key, String value) {
        PlaitException refused(String why) {
            return new PlaitException(source + ": " + why);
        }
    }

    private ConfigFile() {}

    /** Throws {@link PlaitException} with the line at fault. */
    static List<Setting> read(Path file) {
        List<Setting> settings = new ArrayList<>();
        int number = 0;
        for (String raw : textOf(file).lines().toList()) {
            String source = file + ", line " + ++number;
            if (raw.length() > MAX_LINE_CHARS) {
                throw new PlaitException(
                        source + ": this is over 8,192 characters long. Check the path, or shorten it.");
            }
            // Two files that were joined have a byte order mark in the middle.
            String line = raw.replaceAll("^[\\h\\x{FEFF}\\x{200B}]+|[\\h\\x1A]+$", "");
            if (line.isEmpty() || line.startsWith("#") || line.startsWith(";")) {
                continue;
            }
            Matcher setting = SETTING.matcher(line);
            if (!setting.matches()) {
                requireText(line, source);
                throw new PlaitException(source + ": this is not a setting. Write it like 'listen = 127.0.0.1:7400'.");
            }
            String value = valueOf(setting.group(2), source);
            requireText(setting.group(1) + value, source);
            settings.add(new Setting(source, setting.group(1), value));
        }
        return settings;
    }

    /** A comment may be in any encoding, but a path must not be guessed at. */
    private static void requireText(String text, String source) {
        if (text.indexOf(0) >= 0 || text.indexOf(0xFFFD) >= 0) {
            throw new PlaitException(source + ": this is not text in UTF-8. Save the file as that.");
        }
    }

    private static String valueOf(String text, String source) {
        Matcher quoted = QUOTED.matcher(text);
        if (quoted.matches()) {
            return Stream.of(1, 2, 3)
                    .map(quoted::group)
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElseThrow();
        } else if (!text.isEmpty() && "\"'“”".indexOf(text.charAt(0)) >= 0) {
            throw new PlaitException(source + ": put quotes around all of the value, or leave them out.");
        }
        return text.replaceFirst("(^|\\h+)#.*", "");
    }

    private static String textOf(Path file) {
        byte[] bytes;
        try (InputStream in = Files.newInputStream(file)) {
            bytes = in.readNBytes(MAX_BYTES + 1);
        } catch (IOException e) {
            throw new PlaitException("Cannot read " + file + ": " + Commands.explain(e), e);
        }
        if (bytes.length > MAX_BYTES) {
            throw new PlaitException(file + " is over 1 MiB, and so no configuration file. Check the path.");
        }
        boolean wide = bytes.length > 1 && (bytes[0] & 0xfe) == 0xfe && (bytes[1] & 0xfe) == 0xfe;
        return new String(bytes, wide ? UTF_16 : UTF_8);
    }
}
