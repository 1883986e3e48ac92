package dev.plait.integration.tools;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.cli.Main;
import dev.plait.cli.internal.Commands;
import dev.plait.integration.process.Programs.Result;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Runs commands on one store, in this process. */
record Cli(String url) {
    static Result run(String... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Commands.of(Main.class)
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(arguments);
        return new Result(status, out.toString(), err.toString());
    }

    /** The command's words, and then its arguments. */
    Result result(String command, Object... arguments) {
        List<String> all = new ArrayList<>(List.of(command.split(" ")));
        all.add("--url=" + url);
        Arrays.stream(arguments).forEach(argument -> all.add(argument.toString()));
        return run(all.toArray(String[]::new));
    }

    List<String> lines(String command, Object... arguments) {
        Result result = result(command, arguments);
        assertThat(result.status()).as(result.err()).isZero();
        return result.out().lines().toList();
    }

    /** Returns the message. */
    String fails(int status, String command, Object... arguments) {
        Result result = result(command, arguments);
        assertThat(result.status()).as(result.err()).isEqualTo(status);
        assertThat(result.err()).doesNotContain("\tat ", "\u001b");
        assertThat(result.out()).isEmpty();
        return result.err();
    }
}
