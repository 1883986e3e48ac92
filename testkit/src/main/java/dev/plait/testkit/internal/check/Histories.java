package dev.plait.testkit.internal.check;

import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.codec.UnknownField;
import dev.plait.runtime.internal.object.Op;
import dev.plait.runtime.internal.object.Operation;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Holds a class to what its earlier versions did. One reader of a real object replays old calls where another loads an old
 * checkpoint, so both ways must lead to the same state. Both are read with today's class, which allows every change of
 * fields that the codecs do.
 */
public final class Histories {
    private static final int EFFECTS_PER_MUTATOR = 200;

    /** Past this many, a run is saved only for a mutator that has had no effect yet. */
    private static final int AMPLE_RUNS = 16;

    private static final String UNREADABLE = "cannot read its history";

    private static final Comparison REWRITTEN = new Comparison(
            "rewrites its history",
            "as it was saved",
            "as it is replayed now",
            "Give the mutator its old behaviour back, and put the new one in a method with a new name.");

    private final Subject subject;
    private final Path file;

    public Histories(Subject subject, Path file) {
        this.subject = subject;
        this.file = file;
    }

    public void check(Scripts scripts) {
        Set<String> saved = new HashSet<>();
        for (HistoryFile.Run run : HistoryFile.read(file)) {
            replay(run);
            run.steps().forEach(step -> saved.add(step.call().name()));
        }
        List<Operation> unsaved = subject.mutators().stream()
                .filter(one -> !saved.contains(one.method().logName()))
                .toList();
        if (!unsaved.isEmpty()) {
            HistoryFile.append(file, record(scripts, unsaved));
            throw new AssertionError(file.toAbsolutePath() + " had no calls of "
                    + unsaved.stream().map(Operation::toString).collect(Collectors.joining(", "))
                    + ", and has them now. Commit it, and run the test again.");
        }
    }

    private void replay(HistoryFile.Run run) {
        List<String> calls = new ArrayList<>();
        try {
            try {
                replay(run, calls);
            } catch (PlaitException e) {
                throw new Violation(UNREADABLE, String.valueOf(e.getMessage()), e);
            }
        } catch (Violation violation) {
            throw violation.report(subject, "the run at line " + run.line() + " of " + file, calls);
        }
    }

    private void replay(HistoryFile.Run run, List<String> calls) {
        subject.type.requireCompatible(subject.toString(), run.start().life().signature());
        Replica replayed = new Replica(subject, run.start());
        Replica loaded = new Replica(subject, run.start());
        requireAllFieldsKnown(replayed);
        for (HistoryFile.Step step : run.steps()) {
            calls.add(step.text());
            replayed.replay(step.call());
            loaded.load(step.state());
            requireAllFieldsKnown(replayed);
            requireAllFieldsKnown(loaded);
            REWRITTEN.requireSameState(loaded, replayed);
        }
    }

    private static void requireAllFieldsKnown(Replica replica) {
        UnknownField field = replica.unknownField();
        if (field != null) {
            throw new Violation(
                    UNREADABLE,
                    "The stored field " + field + " is gone. If it was renamed, annotate it @StoredAs(\"" + field.name()
                            + "\"); if its data may go, name it in @DroppedFields.");
        }
    }

    /** Keeps the scripts that do something for the mutators that have had the fewest effects. */
    private List<HistoryFile.Run> record(Scripts scripts, List<Operation> mutators) {
        List<HistoryFile.Run> runs = new ArrayList<>();
        while (scripts.hasNext()) {
            int enough = runs.size() < AMPLE_RUNS ? EFFECTS_PER_MUTATOR : 1;
            List<Operation> wanted = mutators.stream()
                    .filter(one -> scripts.effects(one) < enough)
                    .toList();
            if (wanted.isEmpty()) {
                break;
            }
            int before = wanted.stream().mapToInt(scripts::effects).sum();
            HistoryFile.Run run = record(scripts.next(), scripts.source());
            if (wanted.stream().mapToInt(scripts::effects).sum() > before) {
                runs.add(run);
            }
        }
        scripts.requireEffects(mutators);
        return runs;
    }

    private HistoryFile.Run record(Script script, String source) {
        List<HistoryFile.Step> steps = new ArrayList<>();
        List<Call> calls = new ArrayList<>();
        try {
            Replica replica = new Replica(subject, script.start());
            for (Call call : script.calls()) {
                Op.Invocation entry = call.entry();
                if (entry != null) {
                    calls.add(call);
                    replica.run(call);
                    steps.add(new HistoryFile.Step(entry, replica.image().bytes(), call.toString()));
                }
            }
        } catch (Violation violation) {
            throw violation.report(subject, source, calls);
        }
        return new HistoryFile.Run(0, script.start(), steps);
    }
}
