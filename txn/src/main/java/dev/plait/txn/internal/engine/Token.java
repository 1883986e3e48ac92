package dev.plait.txn.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.PlaitException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Names one epoch of one owner, as text. */
public record Token(long owner, long epoch) {
    private static final Pattern FORM = Pattern.compile("tables1-([0-9a-f]{1,16})-([0-9]{1,18})");

    public static Token parse(String text) {
        Matcher parts = FORM.matcher(requireNonNull(text, "token").strip());
        if (!parts.matches()) {
            throw new PlaitException("That is not the token of a transaction on tables. Pass on token() of its"
                    + " OutcomeUnknownException unchanged; other tokens go to Log.outcome.");
        }
        return new Token(Long.parseUnsignedLong(parts.group(1), 16), Long.parseLong(parts.group(2)));
    }

    @Override
    public String toString() {
        return "tables1-" + Long.toHexString(owner) + "-" + epoch;
    }
}
