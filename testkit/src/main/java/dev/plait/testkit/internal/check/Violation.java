package dev.plait.testkit.internal.check;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a class did wrong. The message goes on from "Stock ", and the detail follows the calls that led there. */
final class Violation extends RuntimeException {
    private final String detail;

    Violation(String verdict, String detail) {
        this(verdict, detail, null);
    }

    Violation(String verdict, String detail, @Nullable Throwable cause) {
        super(verdict, cause);
        this.detail = detail;
    }

    AssertionError report(Subject subject, String source, List<?> calls) {
        StringBuilder text = new StringBuilder(subject + " " + getMessage() + " (" + source + "):\n");
        calls.forEach(call -> text.append("  ").append(call).append('\n'));
        return new AssertionError(text.append(detail).toString(), getCause());
    }
}
