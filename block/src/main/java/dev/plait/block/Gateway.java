package dev.plait.block;

import static java.util.Objects.requireNonNull;

import dev.plait.block.internal.gateway.Assembly;
import dev.plait.block.internal.gateway.Settings;
import dev.plait.block.internal.net.Sockets;
import dev.plait.block.internal.net.Tls;
import dev.plait.block.internal.store.SlotTable;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import lombok.AccessLevel;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * Serves a store's volumes, over NBD and to {@link VolumeClient}s. It keeps local volumes on its device, and passes requests
 * for another gateway's volumes on. The JVM needs the {@link #jvmOptions}. Thread-safe.
 */
@RequiredArgsConstructor(access = AccessLevel.PRIVATE)
public final class Gateway implements AutoCloseable {
    private final Assembly parts;

    /** How the device is reached. An NVMe namespace such as {@code /dev/ng0n1} gets its commands directly in all but the last. */
    public enum Io {
        /** {@link #BUFFERED} if that works, and else {@link #JAVA}. */
        AUTO,
        /** Through io_uring and the page cache. */
        BUFFERED,
        /** Through io_uring, past the page cache. */
        DIRECT,
        /** Without native code, through the page cache. */
        JAVA
    }

    /** Close the gateway before the client. */
    public static Builder builder(Plait plait) {
        return new Builder(requireNonNull(plait, "plait"));
    }

    /** What Chronicle Map needs on the command line of a JDK. */
    public static List<String> jvmOptions() {
        return SlotTable.JVM_OPTIONS;
    }

    /** As {@code HOST:PORT}. */
    public String nbdAddress() {
        return parts.nbdAddress;
    }

    /** For {@link VolumeClient#connect}. */
    public String nativeAddress() {
        return parts.nativeAddress;
    }

    /** The operations a second that its volumes share. */
    public int ceiling() {
        return parts.ceiling();
    }

    /**
     * Ends all connections, commits every acknowledged write, and lets go of the volumes.
     *
     * @throws PlaitException once it has stopped, if the device or the store did not take those writes
     */
    @Override
    public void close() {
        parts.close();
    }

    /** Settings for a gateway. A wrong one is refused at once. */
    @RequiredArgsConstructor(access = AccessLevel.PRIVATE)
    public static final class Builder {
        private final Plait plait;
        private final Settings settings = new Settings();

        /** A directory, in which a sparse file serves as the device. */
        public Builder data(Path directory) {
            settings.data = requireNonNull(directory, "directory");
            return this;
        }

        /** A file, block device or NVMe namespace instead. */
        public Builder device(Path path) {
            settings.device = requireNonNull(path, "path");
            return this;
        }

        /** The size of the file, if it has to be made. The default is nine tenths of the free space, up to 1 TiB. */
        public Builder capacity(long bytes) {
            settings.capacityBytes = within("capacity in bytes", bytes, 16 << 20, 1L << 50);
            return this;
        }

        public Builder io(Io io) {
            settings.io = requireNonNull(io, "io");
            return this;
        }

        /** Whether to erase a device that holds something other than this store's volumes. */
        public Builder force(boolean force) {
            settings.force = force;
            return this;
        }

        /** For NBD. The default is {@code 127.0.0.1:10809}, and port 0 takes any free one. */
        public Builder listen(String address) {
            settings.listen = Sockets.parse(address).toString();
            return this;
        }

        /** By default the native protocol takes any free port, which the catalogue then names. */
        public Builder nativePort(int port) {
            settings.nativePort = (int) within("port", port, 0, 65535);
            return this;
        }

        /** The host under which others reach it, if that is not the one that it listens on. */
        public Builder advertise(String host) {
            settings.advertise = Sockets.parse(new Endpoint(host, 0).toString()).host();
            return this;
        }

        /** Loops. The default is one for every two processors. */
        public Builder threads(int count) {
            settings.threads = (int) within("number of threads", count, 1, 1024);
            return this;
        }

        /** The operations a second that the volumes share. By default it is measured at the start. */
        public Builder ceiling(int perSecond) {
            settings.ceiling = (int) within("ceiling", perSecond, 1, 100_000_000);
            return this;
        }

        /** Without isolation, requests are served in the order of their arrival, and {@link Share}s mean nothing. */
        public Builder isolation(boolean isolates) {
            settings.fair = isolates;
            return this;
        }

        /** How long its replicated volumes wait for another gateway if it dies. The default is 5 seconds. */
        public Builder leaseTime(Duration time) {
            settings.leaseTime = Duration.ofMillis(within("lease time in milliseconds", time.toMillis(), 1000, 20_000));
            return this;
        }

        /** Requires TLS on both ports. With an authority, NBD clients must show a certificate from it. All are PEM files. */
        public Builder tls(Path certificate, Path key, @Nullable Path clientAuthority) {
            settings.tls = Tls.load(certificate, key, clientAuthority);
            return this;
        }

        /** Returns once it serves, having replayed the journals on its device. */
        public Gateway start() {
            return new Gateway(Assembly.start(plait, settings));
        }

        private static long within(String what, long value, long least, long most) {
            if (value < least || value > most) {
                throw new PlaitException(
                        "The " + what + " must be from " + least + " to " + most + ", and " + value + " is not.");
            }
            return value;
        }
    }
}
