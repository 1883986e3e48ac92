package dev.plait.logunit.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.UUID;
import java.util.random.RandomGenerator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * What makes a directory Plait's. It is text, so that an operator can read it, and its first two lines keep their
 * form in every format.
 *
 * @param salt goes into every checksum of the journal; no client learns it, so no payload can pass for a frame
 */
record Identity(UUID incarnation, long salt) {
    static final int FORMAT = 1;
    static final int MAX_BYTES = 1024;

    private static final String MAGIC = "Plait data directory\nformat ";
    private static final Pattern START = Pattern.compile(MAGIC + "(\\d{1,9})\n");
    private static final String ID = "(\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12})";
    private static final Pattern FIELDS = Pattern.compile("incarnation " + ID + "\nsalt (\\p{XDigit}{16})\n");

    static Identity random(RandomGenerator random) {
        return new Identity(new UUID(random.nextLong(), random.nextLong()), random.nextLong());
    }

    byte[] encode() {
        String text = MAGIC + FORMAT + "\nincarnation " + incarnation + "\nsalt "
                + HexFormat.of().toHexDigits(salt) + "\n";
        CRC32C crc = new CRC32C();
        crc.update(text.getBytes(UTF_8));
        return (text + "crc32c " + HexFormat.of().toHexDigits((int) crc.getValue()) + "\n").getBytes(UTF_8);
    }

    /** The format that the bytes claim, or 0. */
    static int formatOf(byte[] bytes) {
        Matcher start = START.matcher(text(bytes));
        return start.lookingAt() ? Integer.parseInt(start.group(1)) : 0;
    }

    /** Returns null unless the bytes are an intact identity of this format. */
    static @Nullable Identity decode(byte[] bytes) {
        String text = text(bytes);
        Matcher fields = FIELDS.matcher(text);
        if (!fields.find()) {
            return null;
        }
        Identity identity =
                new Identity(UUID.fromString(fields.group(1)), HexFormat.fromHexDigitsToLong(fields.group(2)));
        return text.startsWith(text(identity.encode())) ? identity : null;
    }

    private static String text(byte[] bytes) {
        return new String(bytes, UTF_8).replace("\ufeff", "").replace("\r\n", "\n");
    }
}
