package dev.plait.block.internal.gateway;

import static java.util.Objects.requireNonNull;

import dev.plait.block.Gateway;
import dev.plait.block.internal.device.Blocks;
import dev.plait.block.internal.device.ChannelDevice;
import dev.plait.block.internal.device.Device;
import dev.plait.block.internal.device.RingDevice;
import dev.plait.codec.internal.NativeLibrary;
import dev.plait.runtime.PlaitException;
import io.netty.channel.epoll.Epoll;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import lombok.extern.slf4j.Slf4j;

/** Finds or makes a gateway's device. */
@Slf4j
final class Devices {
    private static final long DEFAULT_BYTES = 1L << 40;

    private Devices() {}

    static Path pathOf(Settings settings) {
        if (settings.device != null) {
            return settings.device;
        }
        if (settings.data == null) {
            throw new PlaitException("A gateway needs a data directory or a device.");
        }
        return settings.data.resolve("volumes.device");
    }

    static Device.Real open(Settings settings) {
        Path path = pathOf(settings);
        try {
            if (!Files.exists(path) && (settings.device == null || settings.capacityBytes > 0)) {
                create(path.toAbsolutePath(), settings.capacityBytes);
            }
            return open(path, settings.io);
        } catch (IOException e) {
            throw new PlaitException(
                    "The device " + path + " cannot be used. " + (e instanceof FileSystemException ? e : e.getMessage())
                            + ".",
                    e);
        }
    }

    private static Device.Real open(Path path, Gateway.Io io) throws IOException {
        if (io == Gateway.Io.JAVA) {
            return new ChannelDevice(path);
        }
        try {
            NativeLibrary.require();
            if (!Epoll.isAvailable()) {
                throw new IOException("io_uring needs Netty's epoll, which has not loaded");
            }
            return new RingDevice(path, io == Gateway.Io.DIRECT);
        } catch (IOException e) {
            if (io != Gateway.Io.AUTO || !Files.isRegularFile(path)) {
                throw e;
            }
            Device.Real plain = new ChannelDevice(path);
            log.warn("Using plain Java instead of io_uring. {}", e.getMessage());
            return plain;
        }
    }

    /** A sparse file, which appears with its whole length or not at all. */
    private static void create(Path path, long capacityBytes) throws IOException {
        Path directory = Files.createDirectories(requireNonNull(path.getParent()));
        long usable = Files.getFileStore(directory).getUsableSpace() / 10 * 9;
        Path draft = Files.createTempFile(directory, ".plait-", ".partial");
        try (RandomAccessFile file = new RandomAccessFile(draft.toFile(), "rw")) {
            file.setLength(
                    (capacityBytes > 0 ? capacityBytes : Math.min(DEFAULT_BYTES, usable)) / Blocks.SIZE * Blocks.SIZE);
            file.getFD().sync();
            Files.move(draft, path);
        } finally {
            Files.deleteIfExists(draft);
        }
        if (directory.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            try (FileChannel entries = FileChannel.open(directory)) {
                entries.force(true);
            }
        }
    }
}
