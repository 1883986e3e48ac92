package dev.plait.cli.internal;

import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.engine.Engine;
import dev.plait.runtime.internal.life.Lifeline;
import dev.plait.runtime.internal.life.ObjectName;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Looks for all the names first, so that a mistyped one deletes nothing. */
@Command(name = "rm", description = "Delete objects or collections, with their children.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class RemoveCommand extends DataCommand {
    @Parameters(arity = "1..*", paramLabel = "NAME")
    private List<String> names;

    @Override
    void run(Engine plait) {
        for (String name : names) {
            if (new Lifeline(plait.access(), ObjectName.root(name)).latest().life() == null) {
                throw new PlaitException("There is no object '" + name + "', so nothing was deleted. See plait ls.");
            }
        }
        names.forEach(plait::delete);
    }
}
