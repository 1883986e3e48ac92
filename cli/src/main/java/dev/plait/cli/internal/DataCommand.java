package dev.plait.cli.internal;

import dev.plait.runtime.internal.engine.Engine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** A command that works on a store's contents, with none of the application's classes. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
abstract class DataCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Mixin
    private StoreOption store = new StoreOption(30);

    @Mixin
    Output out = new Output();

    abstract void run(Engine plait);

    /** It comes before any connection. */
    void checkUsage() {}

    /** Whether a directory that does not exist becomes a new store. */
    boolean createsStore() {
        return false;
    }

    @Override
    public final void run() {
        // The JVM puts this for bytes that are not in the locale's encoding, so what was typed is lost.
        if (spec.commandLine().getParseResult().originalArgs().stream()
                .anyMatch(argument -> argument.indexOf('\ufffd') >= 0)) {
            throw wrongUsage("An argument has characters that this locale cannot carry. Set LC_ALL=C.UTF-8, or write a"
                    + " key or value with --json and \\u escapes.");
        }
        checkUsage();
        try (Output results = out;
                Engine plait = store.open(createsStore())) {
            run(plait);
        }
    }

    final ParameterException wrongUsage(String message) {
        return new ParameterException(spec.commandLine(), Commands.printable(message));
    }

    final void requireAtLeast(long least, String option, long value) {
        if (value < least) {
            throw wrongUsage(option + " must be at least " + least + ".");
        }
    }
}
