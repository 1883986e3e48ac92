package dev.plait.runtime;

import java.util.List;

/** A class cannot be shared as it is written. The message lists every problem with its place and remedy. */
public final class UnsuitableClassException extends PlaitException {
    private final List<String> problems;

    public UnsuitableClassException(Class<?> type, List<String> problems) {
        super(type.getName() + " cannot be shared:\n  - " + String.join("\n  - ", problems));
        this.problems = List.copyOf(problems);
    }

    public List<String> problems() {
        return problems;
    }
}
