package dev.plait.cli.internal;

import dev.plait.runtime.Deployments.Deployment;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.engine.Engine;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Gives the servers an application's classes. */
@Command(name = "deploy", description = "Give the servers your shared classes, for remote views and checkpoints.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class DeployCommand extends DataCommand {
    /** The commands under {@code plait deployment}. */
    @Command(
            name = "deployment",
            description = "List or remove what has been deployed.",
            subcommands = {ListAll.class, Remove.class})
    public static final class Group {}

    @Parameters(
            arity = "1..*",
            paramLabel = "JAR",
            description = "The jar with the classes, then the libraries that they use.")
    private List<Path> jars;

    @Option(
            names = "--name",
            paramLabel = "NAME",
            description = "The deployment to make or replace (default: the first jar's name, without its version).")
    private @Nullable String name;

    @Option(
            names = "--class",
            split = ",",
            paramLabel = "CLASS",
            description = "Only these classes, instead of all that are annotated.")
    private List<String> classes = new ArrayList<>();

    @Override
    void run(Engine plait) {
        show(out, plait.deployments().deploy(name != null ? name : nameOf(jars.get(0)), jars, classes));
    }

    private static String nameOf(Path jar) {
        return String.valueOf(jar.getFileName())
                .replaceFirst("(?i)(?<=.)(-v?\\d.*|\\.jar.*)", "")
                .replaceAll("[^\\p{L}\\p{N}._-]", "-");
    }

    private static void show(Output out, Deployment one) {
        out.row(Output.facts(
                "name", one.name(),
                "version", out.isJson() ? one.version() : "version " + one.version(),
                "time", one.time().toString(),
                "bytes", out.isJson() ? one.bytes() : one.bytes() + " bytes",
                "digest", out.isJson() ? one.digest() : one.digest().substring(0, 12),
                "classes", out.isJson() ? one.classes() : String.join(" ", one.classes())));
    }

    @Command(name = "list", description = "List the deployments with their versions and classes.")
    static final class ListAll extends DataCommand {
        @Override
        void run(Engine plait) {
            plait.deployments().list().forEach(one -> show(out, one));
        }
    }

    @Command(name = "remove", description = "Take a deployment's classes from the servers. Objects stay as they are.")
    static final class Remove extends DataCommand {
        @Parameters(paramLabel = "NAME")
        private String name;

        @Override
        void run(Engine plait) {
            if (!plait.deployments().remove(name)) {
                throw new PlaitException("There is no deployment '" + name + "'. See plait deployment list.");
            }
        }
    }
}
