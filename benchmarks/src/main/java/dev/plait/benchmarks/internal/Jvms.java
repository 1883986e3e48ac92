package dev.plait.benchmarks.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.runtime.PlaitException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Command lines for further JVMs on this one's class path. */
public final class Jvms {
    private Jvms() {}

    public static ProcessBuilder java(List<String> options, String mainClass, String... arguments) {
        return java(System.getProperty("java.class.path"), options, mainClass, arguments);
    }

    public static ProcessBuilder java(String classPath, List<String> options, String mainClass, String... arguments) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(options);
        command.addAll(List.of("-cp", classPath, mainClass));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
    }

    /** Runs a program to its end and returns its standard output. */
    public static String output(ProcessBuilder program) throws IOException, InterruptedException {
        Process process = start(program);
        try (InputStream out = process.getInputStream()) {
            String text = new String(out.readAllBytes(), UTF_8);
            if (process.waitFor() != 0) {
                throw new PlaitException(
                        "A benchmark's process failed with status " + process.exitValue() + ".\n" + text);
            }
            return text;
        } finally {
            process.destroyForcibly();
        }
    }

    /** Starts a process that does not outlive this one. */
    public static Process start(ProcessBuilder program) throws IOException {
        Process process = program.start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
        return process;
    }

    /** A class histogram collects garbage first, and ends with the total of what is left. */
    static double liveHeapMiB(long pid) throws IOException, InterruptedException {
        return ask(pid, "GC.class_histogram", "Total\\s+\\d+\\s+(\\d+)") / 1048576.0;
    }

    /** Runs a diagnostic command in a JVM, and returns the number that the pattern's group finds in its answer. */
    static long ask(long pid, String command, String pattern) throws IOException, InterruptedException {
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        String answer = output(new ProcessBuilder(jcmd, String.valueOf(pid), command));
        return Long.parseLong(Pattern.compile(pattern)
                .matcher(answer)
                .results()
                .findFirst()
                .orElseThrow()
                .group(1));
    }
}
