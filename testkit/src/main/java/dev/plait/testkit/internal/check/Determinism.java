package dev.plait.testkit.internal.check;

import dev.plait.runtime.internal.codec.StateCodec;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.TimeZone;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * The client that makes the calls and a later reader that replays only the mutators must agree. So a mutator cannot depend
 * on the clock, chance, identity, static state, being a replay, or what an accessor has cached.
 */
final class Determinism {
    private static final Comparison LATER = new Comparison(
            "is not deterministic",
            "for the caller",
            "for a later reader",
            "A mutator may depend only on stored fields, its arguments, and CallContext.now() and random().");

    private static final Comparison ABROAD = new Comparison(
            "depends on the default locale or time zone",
            "for the caller",
            "for a reader elsewhere",
            "Name the locale or zone, as in toLowerCase(Locale.ROOT).");

    private Determinism() {}

    /** Accessors change nothing, and no call fails in a way that readers cannot get past. */
    static void checkAlone(Subject subject, Script script) {
        Replica replica = new Replica(subject, script.start());
        long digest = replica.digest();
        for (Call call : script.calls()) {
            long before = digest;
            replica.run(call);
            digest = replica.digest();
            if (!call.isLogged() && digest != before) {
                throw new Violation(
                        "changes its state in an accessor",
                        "No other reader would see what the last call changed. Make it a @MutatorAccessor.");
            }
        }
    }

    static void checkLater(Subject subject, Script script) {
        Runnable replay = record(subject, script, LATER);
        for (long now = System.currentTimeMillis(); now == System.currentTimeMillis(); ) {
            LockSupport.parkNanos(100_000);
        }
        replay.run();
    }

    /** Synchronized, so that two checkers cannot restore each other's defaults. */
    static synchronized void checkAbroad(Subject subject, Script script) {
        Runnable replay = record(subject, script, ABROAD);
        Locale locale = Locale.getDefault();
        Locale format = Locale.getDefault(Locale.Category.FORMAT);
        Locale display = Locale.getDefault(Locale.Category.DISPLAY);
        TimeZone zone = TimeZone.getDefault();
        try {
            // Turkish has other rules for case, and a decimal comma.
            Locale.setDefault(locale.getLanguage().equals("tr") ? Locale.US : Locale.forLanguageTag("tr-TR"));
            TimeZone.setDefault(TimeZone.getTimeZone(zone.getRawOffset() > 0 ? "GMT-09:30" : "GMT+12:45"));
            replay.run();
        } finally {
            TimeZone.setDefault(zone);
            Locale.setDefault(locale);
            Locale.setDefault(Locale.Category.FORMAT, format);
            Locale.setDefault(Locale.Category.DISPLAY, display);
        }
    }

    /** Runs the script as its caller, and returns the replay that has to match. */
    private static Runnable record(Subject subject, Script script, Comparison comparison) {
        Replica caller = new Replica(subject, script.start());
        List<Consumer<Replica>> steps = new ArrayList<>();
        for (Call call : script.calls()) {
            String outcome = Texts.outcome(caller.runAsCaller(call), caller.state());
            if (call.isLogged()) {
                StateCodec.Image image = caller.image();
                steps.add(reader -> {
                    String replayed = Comparison.outcome(call, reader);
                    if (reader.digest() != image.digest()) {
                        caller.load(image.bytes());
                        throw comparison.ofStates(caller, reader);
                    } else if (!replayed.equals(outcome)) {
                        throw comparison.ofOutcomes(outcome, replayed);
                    }
                });
            }
        }
        return () -> {
            Replica reader = new Replica(subject, script.start());
            steps.forEach(step -> step.accept(reader));
        };
    }
}
