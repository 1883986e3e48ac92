package dev.plait.testkit.internal.check;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Tries each rule on each script, and reports the first violation with as few calls as still cause it. */
public final class Search {
    private interface Rule {
        void check(Subject subject, Script script);
    }

    private Search() {}

    public static void run(Subject subject, Scripts scripts, boolean varyLocale) {
        // Each rule relies on those before it: to a later one, a random mutator would look like its own fault.
        List<Rule> rules = new ArrayList<>(List.of(Determinism::checkAlone, Determinism::checkLater));
        if (varyLocale) {
            rules.add(Determinism::checkAbroad);
        }
        rules.add(Copies::checkCheckpoints);
        if (subject.type.forks()) {
            rules.add(Copies::checkForks);
        }
        rules.add(ConflictKeys::check);
        while (scripts.hasNext()) {
            Script script = scripts.next();
            for (Rule rule : rules) {
                Violation violation = violation(rule, subject, script);
                if (violation != null) {
                    throw shrink(rule, subject, script, violation, scripts.source());
                }
            }
        }
        scripts.requireEffects(subject.mutators());
    }

    /** Drops ever shorter stretches of calls, and single ones until none can go. */
    private static AssertionError shrink(Rule rule, Subject subject, Script found, Violation first, String source) {
        Script script = found;
        Violation violation = first;
        for (int width = Math.max(1, script.calls().size() / 2); ; ) {
            int before = script.calls().size();
            for (int end = before; end > 0; end -= width) {
                Script shorter = script.without(Math.max(0, end - width), end);
                Violation again = violation(rule, subject, shorter);
                if (again != null && Objects.equals(again.getMessage(), first.getMessage())) {
                    script = shorter;
                    violation = again;
                }
            }
            if (width == 1 && script.calls().size() == before) {
                return violation.report(subject, source, script.calls());
            }
            width = Math.max(1, width / 2);
        }
    }

    private static @Nullable Violation violation(Rule rule, Subject subject, Script script) {
        try {
            rule.check(subject, script);
            return null;
        } catch (Violation violation) {
            return violation;
        }
    }
}
