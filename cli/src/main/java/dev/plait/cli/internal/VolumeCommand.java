package dev.plait.cli.internal;

import dev.plait.block.Access;
import dev.plait.block.Share;
import dev.plait.block.VolumeInfo;
import dev.plait.block.Volumes;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.engine.Engine;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands under {@code plait volume}. */
@Command(
        name = "volume",
        description = "Manage block volumes, which `plait nbd` serves.",
        subcommands = {
            VolumeCommand.Create.class,
            VolumeCommand.ListAll.class,
            VolumeCommand.Resize.class,
            VolumeCommand.Snapshot.class,
            VolumeCommand.Clone.class,
            VolumeCommand.Migrate.class,
            VolumeCommand.Import.class,
            VolumeCommand.Export.class,
            VolumeCommand.Remove.class,
            VolumeCommand.SetShare.class,
            VolumeCommand.Token.class,
            VolumeCommand.Revoke.class
        })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class VolumeCommand {
    private VolumeCommand() {}

    private static void show(Output out, VolumeInfo volume) {
        Map<String, @Nullable Object> facts = Output.facts(
                "name", volume.name(),
                "size", volume.sizeBytes(),
                "kind", volume.replicated() ? "replicated" : "local",
                "access", volume.snapshot() ? "snapshot" : "writable",
                "gateway", volume.gateway() != null || out.isJson() ? volume.gateway() : "-");
        if (out.isJson()) {
            Share share = volume.share();
            facts.putAll(Output.facts("origin", volume.origin(), "guarded", volume.guarded()));
            facts.putAll(
                    Output.facts("reservation", share.reservation(), "limit", share.limit(), "weight", share.weight()));
        }
        out.row(facts);
    }

    /** A command on one volume. */
    abstract static class OnVolume extends DataCommand {
        @Parameters(index = "0", paramLabel = "NAME")
        String name;

        abstract void run(Volumes volumes);

        @Override
        final void run(Engine plait) {
            run(Volumes.open(plait));
        }
    }

    static final class ShareOptions {
        @Option(names = "--reservation", paramLabel = "OPS", description = "Operations a second that it is sure of.")
        private @Nullable Integer reservation;

        @Option(names = "--limit", paramLabel = "OPS", description = "Operations a second at most; 0 is no limit.")
        private @Nullable Integer limit;

        @Option(
                names = "--weight",
                paramLabel = "N",
                description = "Its part of the rest, from 1 to 1000 (at first 10).")
        private @Nullable Integer weight;

        Share over(Share base) {
            return new Share(
                    Objects.requireNonNullElse(reservation, base.reservation()),
                    Objects.requireNonNullElse(limit, base.limit()),
                    Objects.requireNonNullElse(weight, base.weight()));
        }
    }

    /** A command that makes a volume with no relatives. */
    abstract static class NewVolume extends OnVolume {
        @Option(names = "--replicated", description = "Keep it in the store's log, so that any gateway can take over.")
        private boolean replicated;

        @Option(names = "--guarded", description = "NBD clients need a token too, and name it as NAME:TOKEN.")
        boolean guarded;

        @Mixin
        ShareOptions share = new ShareOptions();

        Volumes.Kind kind() {
            return replicated ? Volumes.Kind.REPLICATED : Volumes.Kind.LOCAL;
        }
    }

    @Command(name = "create", description = "Make an empty volume. It takes space as it is written.")
    static final class Create extends NewVolume {
        @Option(
                names = "--size",
                required = true,
                paramLabel = "SIZE",
                converter = Sizes.class,
                description = "Like 1G.")
        private long size;

        @Override
        boolean createsStore() {
            return true;
        }

        @Override
        void run(Volumes volumes) {
            volumes.create(name, size, kind(), share.over(Share.DEFAULT), guarded);
            show(out, volumes.info(name));
        }
    }

    @Command(name = "ls", description = "List the volumes: name, size, kind, access and gateway.")
    static final class ListAll extends DataCommand {
        @Override
        void run(Engine plait) {
            // Opening would write to a store that has no volumes.
            if (Volumes.exist(plait)) {
                Volumes.open(plait).list().forEach(volume -> show(out, volume));
            }
        }
    }

    @Command(name = "resize", description = "Change a volume's size. Clients see it when they next connect.")
    static final class Resize extends OnVolume {
        @Option(
                names = "--size",
                required = true,
                paramLabel = "SIZE",
                converter = Sizes.class,
                description = "Like 2G.")
        private long size;

        @Option(names = "--shrink", description = "Allow a smaller size, and lose what lies beyond it.")
        private boolean shrink;

        @Override
        void run(Volumes volumes) {
            if (shrink) {
                volumes.resize(name, size);
            } else if (size < volumes.info(name).sizeBytes()) {
                throw new PlaitException(
                        "'" + name + "' is larger, and would lose its end. Add --shrink to allow that.");
            } else {
                volumes.grow(name, size);
            }
            show(out, volumes.info(name));
        }
    }

    @Command(name = "snapshot", description = "Keep a volume as it is now, as a read-only volume.")
    static final class Snapshot extends OnVolume {
        @Parameters(index = "1", paramLabel = "NEW")
        private String copy;

        @Override
        void run(Volumes volumes) {
            volumes.snapshot(name, copy);
            show(out, volumes.info(copy));
        }
    }

    @Command(name = "clone", description = "Make a writable volume that starts as a copy of a volume or snapshot.")
    static final class Clone extends OnVolume {
        @Parameters(index = "1", paramLabel = "NEW")
        private String copy;

        @Override
        void run(Volumes volumes) {
            volumes.clone(name, copy);
            show(out, volumes.info(copy));
        }
    }

    @Command(name = "migrate", description = "Move a local volume, with its snapshots and clones, while it is in use.")
    static final class Migrate extends OnVolume {
        @Option(names = "--to", required = true, paramLabel = "HOST:PORT", description = "A gateway's NBD address.")
        private String gateway;

        @Override
        void run(Volumes volumes) {
            volumes.migrate(name, gateway.replaceFirst("^nbds?://", ""));
            show(out, volumes.info(name));
        }
    }

    @Command(name = "import", description = "Make a volume from a raw image or a disk. A gateway must be running.")
    static final class Import extends NewVolume {
        private static final Map<String, String> FORMATS =
                Map.of("QFI\u00fb", "qcow2", "KDMV", "VMDK", "vhdxfile", "VHDX");

        @Parameters(index = "1", paramLabel = "FILE")
        private Path file;

        @Option(names = "--raw", description = "Take the bytes as they are, even if they look like another format.")
        private boolean raw;

        @Override
        void run(Volumes volumes) {
            try {
                if (!raw) {
                    requireRaw();
                }
                volumes.importImage(name, file, kind(), share.over(Share.DEFAULT), guarded);
            } catch (IOException e) {
                throw new PlaitException(file + ": " + Commands.explain(e), e);
            }
            show(out, volumes.info(name));
        }

        private void requireRaw() throws IOException {
            try (InputStream in = Files.newInputStream(file)) {
                String start = new String(in.readNBytes(8), java.nio.charset.StandardCharsets.ISO_8859_1);
                FORMATS.forEach((magic, format) -> {
                    if (start.startsWith(magic)) {
                        throw new PlaitException(file + " is a " + format
                                + " image. Convert it with `qemu-img convert -O raw`, or add --raw.");
                    }
                });
            }
        }
    }

    @Command(
            name = "export",
            description = "Write a volume as it is now to a sparse raw image. A gateway must be running.")
    static final class Export extends OnVolume {
        @Parameters(index = "1", paramLabel = "FILE")
        private Path file;

        @Option(names = "--force", description = "Replace the file if it exists.")
        private boolean force;

        @Override
        void run(Volumes volumes) {
            try (OutputFile image = new OutputFile(file, force, null)) {
                try (FileChannel draft = FileChannel.open(image.syncedDraft(), StandardOpenOption.WRITE)) {
                    volumes.exportImage(name, draft);
                }
                image.commit();
            } catch (IOException e) {
                throw new PlaitException(file + ": " + Commands.explain(e), e);
            }
        }
    }

    @Command(name = "rm", description = "Remove volumes, and cut off their clients. Their snapshots and clones stay.")
    static final class Remove extends DataCommand {
        @Parameters(arity = "1..*", paramLabel = "NAME")
        private List<String> names;

        @Override
        void run(Engine plait) {
            Volumes volumes = Volumes.open(plait);
            // If one name is unknown, none is removed.
            names.stream().distinct().map(volumes::info).toList().forEach(volume -> volumes.remove(volume.name()));
        }
    }

    @Command(name = "share", description = "Change a volume's reservation, limit or weight.")
    static final class SetShare extends OnVolume {
        @Mixin
        private ShareOptions share = new ShareOptions();

        @Override
        void run(Volumes volumes) {
            volumes.setShare(name, share.over(volumes.info(name).share()));
            show(out, volumes.info(name));
        }
    }

    @Command(name = "token", description = "Print a new token for a volume. It is shown only this once.")
    static final class Token extends OnVolume {
        @Option(names = "--read-only", description = "It allows no writes.")
        private boolean readOnly;

        @Option(names = "--from", paramLabel = "NETWORK", description = "It works only from there, like 10.1.0.0/16.")
        private @Nullable String network;

        @Option(
                names = "--for",
                paramLabel = "TIME",
                converter = Durations.class,
                description = "It ends after that long.")
        private @Nullable Duration life;

        @Override
        void run(Volumes volumes) {
            out.value(volumes.issueToken(
                    name,
                    new Access(
                            !readOnly,
                            network,
                            life == null ? null : Instant.now().plus(life))));
        }
    }

    @Command(name = "revoke", description = "End a token, and cut off those who use it.")
    static final class Revoke extends OnVolume {
        @Parameters(index = "1", arity = "0..1", paramLabel = "TOKEN")
        private @Nullable String token;

        @Option(names = "--all", description = "End all of the volume's tokens.")
        private boolean all;

        @Override
        void checkUsage() {
            if (all == (token != null)) {
                throw wrongUsage("Give either a token or --all.");
            }
        }

        @Override
        void run(Volumes volumes) {
            if (token == null) {
                volumes.revokeAllTokens(name);
            } else {
                volumes.revokeToken(name, token);
            }
        }
    }
}
