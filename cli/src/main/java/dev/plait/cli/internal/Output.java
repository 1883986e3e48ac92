package dev.plait.cli.internal;

import dev.plait.runtime.PlaitException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetEncoder;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** A command's results, a line at a time: columns between tabs, or JSON. Stored text cannot steer the terminal. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class Output implements AutoCloseable {
    private static final int FLUSH_CHARS = 1 << 16;

    @Spec(Spec.Target.MIXEE)
    private CommandSpec spec;

    @Option(names = "--json", description = "Write JSON, one item a line.")
    private boolean json;

    private final CharsetEncoder terminal = Charset.defaultCharset().newEncoder();
    private int unflushed;
    private boolean wanted = true;

    /** Names and values in turn. */
    static Map<String, @Nullable Object> facts(@Nullable Object... pairs) {
        Map<String, @Nullable Object> facts = new LinkedHashMap<>();
        for (int i = 0; i < pairs.length; i += 2) {
            facts.put(String.valueOf(pairs[i]), pairs[i + 1]);
        }
        return facts;
    }

    boolean isJson() {
        return json;
    }

    /** False once nobody reads any more, as behind {@code head}. */
    boolean isWanted() {
        return wanted;
    }

    void row(Map<String, @Nullable Object> facts) {
        line(
                json
                        ? Commands.json(facts)
                        : facts.values().stream().map(this::plain).collect(Collectors.joining("\t")));
    }

    void value(@Nullable Object value) {
        line(json ? Commands.json(value) : plain(value));
    }

    /** A step of some history. In text, what follows its kind is quoted, since there it is not known what is text. */
    void event(long address, long commitMillis, String subject, Happening event) {
        Map<String, @Nullable Object> facts = facts(
                "address", address, "time", Instant.ofEpochMilli(commitMillis).toString(), "name", subject);
        if (json) {
            facts.put("event", event.kind());
            facts.putAll(event.details());
        } else {
            facts.put("event", event.describe(value -> Commands.json(value, this::isUnsafe)));
        }
        row(facts);
    }

    /** Tells the user something that is no result. */
    void note(String text) {
        spec.commandLine().getErr().println(plain(text));
    }

    private String plain(@Nullable Object value) {
        return value instanceof String text
                ? Commands.escape(text, this::isUnsafe)
                : Commands.json(value, this::isUnsafe);
    }

    /** Format characters can turn a line around, and what the terminal's encoding lacks would become a question mark. */
    private boolean isUnsafe(int c) {
        if (c <= '~') {
            return c < ' ';
        }
        return switch (Character.getType(c)) {
            case Character.CONTROL,
                    Character.FORMAT,
                    Character.SURROGATE,
                    Character.LINE_SEPARATOR,
                    Character.PARAGRAPH_SEPARATOR -> true;
            default -> !terminal.canEncode(Character.toString(c));
        };
    }

    private void line(String text) {
        spec.commandLine().getOut().append(text).append(System.lineSeparator());
        unflushed += text.length() + 1;
        if (unflushed >= FLUSH_CHARS) {
            flush();
        }
    }

    void flush() {
        unflushed = 0;
        // Each of the two keeps its errors to itself.
        wanted = !spec.commandLine().getOut().checkError() && !System.out.checkError();
    }

    /** Java cannot tell a reader that has had enough from a full disk, so neither passes for success. */
    @Override
    public void close() {
        flush();
        if (!wanted) {
            throw new PlaitException("The output is cut short: its reader has gone, or its disk is full.");
        }
    }
}
