package dev.plait.logunit.internal.store;

import dev.plait.logunit.internal.disk.Disk;
import dev.plait.logunit.internal.disk.DiskFile;
import dev.plait.logunit.internal.disk.DiskFullException;
import dev.plait.protocol.internal.bytes.ByteWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/**
 * A small value that is replaced atomically. It lives in two preallocated files that are overwritten one after the
 * other, so a crash tears at most one, a flipped bit leaves the other, and a full disk is no obstacle. Calls block.
 *
 * <pre>
 * copy = crc32c:4 length:4 version:1 sequence:8 value      the checksum covers all that follows it
 * </pre>
 *
 * Sequence 0 is the cell without a value.
 */
@Slf4j
public final class DurableCell {
    private static final int VERSION = 1;
    private static final int HEADER_BYTES = 17;
    private static final int MAX_VALUE_BYTES = 16 << 20;
    private static final int HEADROOM_BYTES = 32 << 10;

    private record Copy(long sequence, byte[] value) {}

    private final String location;
    private final List<DiskFile> files;
    private Copy current;
    private @Nullable StoreException failure;

    private DurableCell(String location, List<DiskFile> files, Copy current) {
        this.location = location;
        this.files = files;
        this.current = current;
    }

    static List<String> fileNames(String name) {
        return List.of(name + ".a", name + ".b");
    }

    /** Creates the files of a cell without a value. The caller syncs the directory. */
    static DurableCell create(Disk disk, String name) throws IOException {
        return settle(disk, fileNames(name), new Copy(0, new byte[0]));
    }

    /** Opens a cell and mends its copies. The caller syncs the directory. */
    static DurableCell open(Disk disk, String name) throws IOException {
        List<String> names = fileNames(name);
        Copy first = load(disk, names.get(0));
        Copy second = load(disk, names.get(1));
        if ((first == null) != (second == null)) {
            log.warn("Mending {} in {} from its other copy", names.get(first == null ? 0 : 1), disk.location());
        }
        if (first != null && (second == null || first.sequence >= second.sequence)) {
            return settle(disk, names, first);
        }
        if (second == null) {
            throw StoreException.damaged(disk.location(), "neither of " + names + " is there and intact");
        }
        return settle(disk, List.of(names.get(1), names.get(0)), second);
    }

    static boolean holdsValue(Disk disk, String name) throws IOException {
        for (String file : fileNames(name)) {
            Copy copy = load(disk, file);
            if (copy != null && copy.sequence > 0) {
                return true;
            }
        }
        return false;
    }

    /**
     * Writes both copies, since what was read may exist in the page cache only. The one that was read goes first:
     * writing the same bytes again cannot tear it.
     */
    private static DurableCell settle(Disk disk, List<String> names, Copy copy) throws IOException {
        DurableCell cell = new DurableCell(
                disk.location(), List.of(disk.openOrCreate(names.get(0)), disk.openOrCreate(names.get(1))), copy);
        cell.store(copy);
        return cell;
    }

    private static @Nullable Copy load(Disk disk, String name) throws IOException {
        if (!disk.list().contains(name)) {
            return null;
        }
        try (DiskFile file = disk.open(name)) {
            if (file.size() < HEADER_BYTES) {
                return null;
            }
            int length = ByteBuffer.wrap(file.read(0, HEADER_BYTES)).getInt(4);
            if (length < 0 || length > Math.min(MAX_VALUE_BYTES, file.size() - HEADER_BYTES)) {
                return null;
            }
            byte[] bytes = file.read(0, HEADER_BYTES + length);
            ByteBuffer fields = ByteBuffer.wrap(bytes);
            if (fields.getInt(0) != checksum(bytes, bytes.length) || bytes[8] != VERSION) {
                return null;
            }
            return new Copy(fields.getLong(9), Arrays.copyOfRange(bytes, HEADER_BYTES, bytes.length));
        }
    }

    private static int checksum(byte[] bytes, int end) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, 4, end - 4);
        return (int) crc.getValue();
    }

    /** The value, or null if none was ever written. */
    public synchronized byte @Nullable [] read() {
        if (failure != null) {
            throw failure;
        }
        return current.sequence == 0 ? null : current.value.clone();
    }

    /** Returns once the value is durable. After a failure the cell holds either value, and refuses further calls. */
    public synchronized void write(byte[] value) {
        if (failure != null) {
            throw failure;
        }
        if (value.length > MAX_VALUE_BYTES) {
            throw new IllegalArgumentException("a value of " + value.length + " bytes, above " + MAX_VALUE_BYTES);
        }
        Copy next = new Copy(current.sequence + 1, value.clone());
        try {
            store(next);
            current = next;
        } catch (IOException e) {
            failure = StoreException.of("write to", location, e);
            throw failure;
        }
    }

    private void store(Copy copy) throws IOException {
        ByteWriter out = new ByteWriter(HEADER_BYTES + copy.value.length);
        out.i32(0).i32(copy.value.length).u8(VERSION).i64(copy.sequence).raw(copy.value, 0, copy.value.length);
        out.setI32(0, checksum(out.array(), out.size()));
        for (DiskFile file : files) {
            keepHeadroom(file, out.size());
            file.write(0, out.array(), 0, out.size());
            file.sync();
        }
    }

    private void keepHeadroom(DiskFile file, int neededBytes) throws IOException {
        if (file.size() < neededBytes + HEADROOM_BYTES / 2) {
            try {
                file.extend(neededBytes + HEADROOM_BYTES);
            } catch (DiskFullException e) {
                log.debug("A cell in {} is living on its headroom", location, e);
            }
        }
    }
}
