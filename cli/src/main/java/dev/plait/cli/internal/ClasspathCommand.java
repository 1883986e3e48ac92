package dev.plait.cli.internal;

import java.io.File;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** Prints this command's own class path, which has all that an application needs. */
@Command(name = "classpath", description = "Print a class path for: java -cp \"$$(bin/plait classpath)\" Hello.java")
@SuppressWarnings("NullAway.Init") // picocli fills the field.
public final class ClasspathCommand implements Runnable {
    @Spec
    private CommandSpec spec;

    @Override
    public void run() {
        spec.commandLine()
                .getOut()
                .println(Pattern.compile(File.pathSeparator, Pattern.LITERAL)
                        .splitAsStream(System.getProperty("java.class.path"))
                        .map(entry ->
                                Path.of(entry).toAbsolutePath().normalize().toString())
                        .collect(Collectors.joining(File.pathSeparator)));
    }
}
