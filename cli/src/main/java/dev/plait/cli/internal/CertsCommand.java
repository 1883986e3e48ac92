package dev.plait.cli.internal;

import dev.plait.cli.internal.Authority.Issued;
import dev.plait.objects.internal.lease.LeaseTable;
import dev.plait.protocol.internal.seam.Principal;
import dev.plait.protocol.internal.seam.Principal.Grant;
import dev.plait.protocol.internal.seam.Principal.Right;
import dev.plait.protocol.internal.tls.Credentials;
import dev.plait.runtime.PlaitException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.bouncycastle.util.IPAddress;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The commands under {@code plait certs}. They print no secret. */
@Command(
        name = "certs",
        description = "Make and revoke the certificates and tokens for TLS.",
        subcommands = {
            CertsCommand.Init.class,
            CertsCommand.Issue.class,
            CertsCommand.ListAll.class,
            CertsCommand.Revoke.class
        })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class CertsCommand {
    private static final Duration MAX_VALID = Duration.ofDays(36_500);

    private abstract static class Step implements Runnable {
        @Spec
        CommandSpec spec;

        @Option(names = "--ca", required = true, paramLabel = "DIR", description = "The authority's directory.")
        Path ca;

        abstract void take() throws IOException, GeneralSecurityException;

        @Override
        public void run() {
            try {
                take();
            } catch (GeneralSecurityException e) {
                throw new PlaitException(String.valueOf(e.getMessage()));
            } catch (IOException e) {
                throw new PlaitException(
                        "Cannot read or write a file (" + e + "). Check the paths and their permissions.");
            }
        }

        void require(boolean condition, String otherwise) {
            if (!condition) {
                throw new ParameterException(spec.commandLine(), Commands.printable(otherwise));
            }
        }

        void requireSensible(Duration valid) {
            require(
                    valid.toSeconds() >= 1 && valid.compareTo(MAX_VALID) <= 0,
                    "--valid must be from 1 second to 100 years.");
        }

        void print(String line) {
            spec.commandLine().getOut().println(Commands.printable(line));
        }

        static String describe(Issued one) {
            return one.kind() + " " + one.name() + ", serial " + one.serial() + ", until " + one.expires();
        }
    }

    @Command(
            name = "init",
            description = "Make an authority, for one store. Whoever can read its directory has all rights.")
    static final class Init extends Step {
        @Option(
                names = "--valid",
                paramLabel = "TIME",
                converter = Durations.class,
                description = "For how long (default: 3650d).")
        private Duration valid = Duration.ofDays(3650);

        @Override
        void take() throws IOException, GeneralSecurityException {
            requireSensible(valid);
            Authority.create(ca, valid);
            print("made an authority in " + ca);
        }
    }

    @Command(
            name = "issue",
            description = "Write the credentials of a node or a client to a directory.",
            sortOptions = false)
    static final class Issue extends Step {
        @Parameters(paramLabel = "NAME", description = "The principal: up to 64 letters, digits and . _ @ -")
        private String name;

        @Option(names = "--out", required = true, paramLabel = "DIR", description = "Where to write; made if missing.")
        private Path out;

        @Option(names = "--node", description = "For a node, which has all rights.")
        private boolean node;

        @Option(
                names = "--host",
                split = ",",
                paramLabel = "HOST",
                description = "The names and addresses by which clients reach the node.")
        private List<String> hosts = new ArrayList<>();

        @Option(
                names = "--read",
                paramLabel = "PREFIX",
                description = "May read the names that begin so; '*' is all. Repeatable.")
        private List<String> reads = new ArrayList<>();

        @Option(names = "--write", paramLabel = "PREFIX", description = "May also create, change and delete them.")
        private List<String> writes = new ArrayList<>();

        @Option(
                names = "--admin",
                paramLabel = "PREFIX",
                description = "May also trim their history. With '*': deploy, back up, and all else.")
        private List<String> admins = new ArrayList<>();

        @Option(
                names = "--no-leases",
                description = "Withhold the store's table of leases, which locks and blobs need and all clients share.")
        private boolean noLeases;

        @Option(names = "--token", description = "A token instead of a certificate and key.")
        private boolean token;

        @Option(
                names = "--valid",
                paramLabel = "TIME",
                converter = Durations.class,
                description = "For how long (default: 365d).")
        private Duration valid = Duration.ofDays(365);

        @Option(names = "--force", description = "Replace the credentials in the directory, as a renewal does.")
        private boolean force;

        @Override
        void take() throws IOException, GeneralSecurityException {
            require(name.matches("[\\w.@-]{1,64}"), "NAME takes 1 to 64 ASCII letters, digits and . _ @ -");
            requireSensible(valid);
            List<Grant> grants = grants();
            require(
                    !node || (grants.isEmpty() && !token),
                    "A node has all rights and a certificate. Leave out --read, --write, --admin and --token.");
            require(node || !grants.isEmpty(), "Give it rights with --read, --write or --admin, or make it a --node.");
            require(
                    node != hosts.isEmpty(),
                    "--node and --host go together: a client checks the host by which it reached a node.");
            List<String> places =
                    hosts.stream().map(this::checkedHost).distinct().toList();
            try (Authority authority = Authority.open(ca)) {
                require(
                        !Files.exists(out) || !Files.isSameFile(out, ca),
                        "--out must not be the authority's directory, whose key would go with it.");
                if (!force
                        && Stream.of(Credentials.CERTIFICATE, Credentials.KEY, Credentials.TOKEN)
                                .map(out::resolve)
                                .anyMatch(Files::exists)) {
                    throw new PlaitException(out + " already holds credentials. Add --force to replace them.");
                }
                Principal principal = node ? Principal.ofNode(name) : new Principal(name, false, grants);
                print("issued " + describe(authority.issue(principal, places, token, valid, out)) + ": "
                        + principal.grants());
            }
        }

        private List<Grant> grants() {
            Set<Grant> grants = new LinkedHashSet<>();
            reads.forEach(prefix -> grants.add(grant(Right.READ, prefix)));
            writes.forEach(prefix -> grants.add(grant(Right.WRITE, prefix)));
            admins.forEach(prefix -> grants.add(grant(Right.ADMIN, prefix)));
            if (!noLeases && !grants.isEmpty() && !grants.contains(Grant.EVERYTHING)) {
                grants.add(new Grant(writes.isEmpty() && admins.isEmpty() ? Right.READ : Right.WRITE, LeaseTable.NAME));
            }
            return List.copyOf(grants);
        }

        /** An empty one is more likely a shell's unset variable than a wish for everything. */
        private Grant grant(Right right, String given) {
            String prefix = given.endsWith("*") ? given.substring(0, given.length() - 1) : given;
            require(
                    !given.isEmpty() && prefix.chars().noneMatch(c -> c == '*' || Character.isISOControl(c)),
                    "--" + right.word() + " '" + given + "' is no prefix. Write it like shop/, or '*' for all names.");
            return new Grant(right, prefix);
        }

        private String checkedHost(String given) {
            String host = given.strip().toLowerCase(Locale.ROOT).replaceAll("^\\[(.*)]$", "$1");
            require(
                    IPAddress.isValid(host) || host.matches("(\\*\\.)?[a-z0-9][a-z0-9.-]{0,252}"),
                    "--host '" + given + "' is no host name or IP address. Write it without a port.");
            return host;
        }
    }

    @Command(name = "list", description = "Show all that the authority has issued.")
    static final class ListAll extends Step {
        @Override
        void take() throws IOException, GeneralSecurityException {
            try (Authority authority = Authority.open(ca)) {
                Predicate<Issued> revoked = authority.revoked();
                for (Issued one : authority.issued()) {
                    print(describe(one)
                            + (revoked.test(one)
                                    ? ", revoked"
                                    : one.expires().isBefore(Instant.now()) ? ", expired" : ""));
                }
            }
        }
    }

    @Command(name = "revoke", description = "Add to the authority's revoked.pem, which counts once the nodes have it.")
    static final class Revoke extends Step {
        @Parameters(
                paramLabel = "NAME-OR-SERIAL",
                description = "All that a principal has been issued so far, or one of them.")
        private String which;

        @Override
        void take() throws IOException, GeneralSecurityException {
            try (Authority authority = Authority.open(ca)) {
                List<Issued> ended = authority.issued().stream()
                        .filter(one -> one.name().equals(which) || one.serial().equalsIgnoreCase(which))
                        .toList();
                if (ended.isEmpty()) {
                    throw new PlaitException("Nothing with that name or serial has been issued. See plait certs list.");
                }
                Path file = authority.revoke(ended);
                ended.forEach(one -> print("revoked " + describe(one)));
                spec.commandLine()
                        .getErr()
                        .println(Commands.printable("Now copy " + file + " into each node's --tls directory."));
            }
        }
    }
}
