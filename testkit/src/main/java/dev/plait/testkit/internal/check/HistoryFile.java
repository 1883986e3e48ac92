package dev.plait.testkit.internal.check;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.object.Op;
import dev.plait.runtime.internal.object.Payload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A saved history. It is ASCII text that is only ever added to, so it can be committed and merged.
 *
 * <pre>
 * plait-history 1
 * start CREATION
 * call INVOCATION STATE # deposit(5)     the state after the call; the comment is for people
 * end CHECKSUM                           CRC-32C of the run's bytes, in hex
 * </pre>
 *
 * Runs from {@code start} to {@code end} repeat. Steps are encoded as in a {@link Payload}, and all bytes in Base64. Blank
 * lines, comments, spacing and line endings do not matter.
 */
final class HistoryFile {
    private static final String MAGIC = "plait-history";
    private static final String VERSION = "1";
    private static final long MAX_BYTES = 64 << 20;

    record Run(int line, Op.Creation start, List<Step> steps) {}

    record Step(Op.Invocation call, byte[] state, String text) {}

    private final List<Run> runs = new ArrayList<>();
    private final CRC32C checksum = new CRC32C();
    private boolean headed;
    private @Nullable Run open;

    private HistoryFile() {}

    /** A file that is missing or blank has no runs. */
    static List<Run> read(Path file) {
        HistoryFile parser = new HistoryFile();
        int number = 0;
        try {
            for (String line : text(file).lines().toList()) {
                parser.parse(line, ++number);
            }
            if (parser.open != null) {
                throw damaged("a run that is cut short");
            }
        } catch (MalformedException e) {
            throw new PlaitException("Line " + number + " of the history " + file + " has " + e.getMessage() + ".", e);
        }
        return parser.runs;
    }

    static void append(Path file, List<Run> runs) {
        StringBuilder text = new StringBuilder("\n");
        if (text(file).isBlank()) {
            text = new StringBuilder(MAGIC + " " + VERSION
                    + "\n# Written by ObjectChecker.checkHistory. Commit it, and do not edit it.\n");
        }
        for (Run run : runs) {
            CRC32C checksum = new CRC32C();
            text.append("\nstart ").append(word(bytesOf(run.start()), checksum)).append('\n');
            for (Step step : run.steps()) {
                text.append("call ").append(word(bytesOf(step.call()), checksum));
                text.append(' ').append(word(step.state(), checksum));
                text.append(" # ").append(Texts.escaped(step.text())).append('\n');
            }
            text.append("end ").append(hex(checksum)).append('\n');
        }
        try {
            if (text.length() + (Files.exists(file) ? Files.size(file) : 0) > MAX_BYTES) {
                throw tooLarge(file);
            }
            Files.createDirectories(file.toAbsolutePath().getParent());
            Files.writeString(file, text, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        } catch (IOException e) {
            throw new PlaitException("Cannot write the history " + file + ": " + e + ".", e);
        }
    }

    private static String text(Path file) {
        try {
            if (Files.notExists(file)) {
                return "";
            } else if (Files.size(file) > MAX_BYTES) {
                throw tooLarge(file);
            }
            String text = new String(Files.readAllBytes(file), UTF_8);
            if (text.indexOf('\0') >= 0) {
                throw new PlaitException(
                        "The history " + file + " is binary, or was saved as UTF-16. Save it as UTF-8.");
            }
            return text.replace("\ufeff", "");
        } catch (IOException e) {
            throw new PlaitException("Cannot read the history " + file + ": " + e + ".", e);
        }
    }

    private void parse(String line, int number) {
        int hash = line.indexOf('#');
        String[] words = (hash < 0 ? line : line.substring(0, hash))
                .replaceAll("\\h+", " ")
                .strip()
                .split(" ", -1);
        String keyword = words[0].toLowerCase(Locale.ROOT);
        Run run = open;
        if (keyword.isEmpty()) {
            return;
        } else if (keyword.equals(MAGIC) && words.length == 2) {
            if (!words[1].equals(VERSION)) {
                throw new MalformedException("format " + shown(words[1]) + ", where this version of Plait reads "
                        + VERSION + ". Upgrade it");
            }
            headed = true;
        } else if (keyword.startsWith("<<<<<<<")) {
            throw new MalformedException("a merge conflict. Keep the whole runs of both sides");
        } else if (!headed) {
            throw new MalformedException("no '" + MAGIC + "', so it is another kind of file. Choose another path");
        } else if (keyword.equals("start") && words.length == 2 && run == null) {
            checksum.reset();
            open = new Run(number, step(words[1], Op.Creation.class), new ArrayList<>());
        } else if (keyword.equals("call") && words.length == 3 && run != null) {
            Op.Invocation call = step(words[1], Op.Invocation.class);
            run.steps()
                    .add(new Step(
                            call,
                            bytes(words[2]),
                            Texts.escaped(
                                    hash < 0
                                            ? call.name()
                                            : line.substring(hash + 1).strip())));
        } else if (keyword.equals("end") && words.length == 2 && run != null) {
            if (!words[1].equalsIgnoreCase(hex(checksum))) {
                throw damaged("a checksum that does not match the run from line " + run.line());
            }
            runs.add(run);
            open = null;
        } else {
            throw damaged("an unexpected or incomplete " + shown(words[0]));
        }
    }

    private <S extends Op> S step(String word, Class<S> kind) {
        ByteReader in = new ByteReader(bytes(word));
        try {
            Op step = Payload.read(in);
            in.expectEnd();
            return kind.cast(step);
        } catch (MalformedException | ClassCastException e) {
            throw damaged("a step that cannot be decoded");
        }
    }

    private byte[] bytes(String word) {
        try {
            byte[] bytes = Base64.getDecoder().decode(word);
            checksum.update(bytes);
            return bytes;
        } catch (IllegalArgumentException e) {
            throw damaged(shown(word) + ", which is not Base64");
        }
    }

    private static byte[] bytesOf(Op step) {
        ByteWriter out = new ByteWriter(64);
        Payload.write(out, step);
        return out.toArray();
    }

    private static String word(byte[] bytes, CRC32C checksum) {
        checksum.update(bytes);
        return Base64.getEncoder().encodeToString(bytes);
    }

    private static String hex(CRC32C checksum) {
        return HexFormat.of().toHexDigits((int) checksum.getValue());
    }

    private static String shown(String word) {
        return "'" + Texts.escaped(word.substring(0, Math.min(word.length(), 20))) + "'";
    }

    private static MalformedException damaged(String what) {
        return new MalformedException(what + ". Restore the file from version control");
    }

    private static PlaitException tooLarge(Path file) {
        return new PlaitException("A history takes at most 64 MiB, and " + file + " would take more. Use a smaller"
                + " starting state, smaller values or fewer calls.");
    }
}
