package dev.plait.logunit.internal.disk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.logunit.internal.store.DataDirectory;
import dev.plait.logunit.internal.store.StoreException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class FileDiskTest {
    @TempDir
    Path directory;

    /** The other process. */
    public static void main(String[] args) {
        try (FileDisk disk = FileDisk.open(Path.of(args[0]))) {
            System.out.println("opened");
        } catch (StoreException e) {
            System.out.println(e.getMessage());
        }
    }

    private static String openInAnotherProcess(List<String> launcher, Path path) throws Exception {
        List<String> command = new ArrayList<>(launcher);
        command.addAll(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                FileDiskTest.class.getName(),
                path.toString()));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }

    @Test
    void lockHoldsAgainstAnotherProcessEvenAfterARefusalInThisOne() throws Exception {
        try (FileDisk disk = FileDisk.open(directory)) {
            assertThatThrownBy(() -> FileDisk.open(directory.resolve(".")))
                    .isInstanceOf(StoreException.class)
                    .hasMessageContaining("already open in this process");
            assertThat(openInAnotherProcess(List.of(), directory))
                    .contains("locked by another process", directory.toString());
        }
        assertThat(openInAnotherProcess(List.of(), directory)).contains("opened");
        FileDisk.open(directory).close();
    }

    @Test
    void filesKeepTheirBytesInADirectoryThatDidNotExist() throws IOException {
        byte[] bytes = new byte[(2 << 20) + 3];
        new Random(1).nextBytes(bytes);
        try (FileDisk disk = FileDisk.open(directory.resolve("a/b c/d"))) {
            AtomicFiles.write(disk, "file", file -> {
                file.write(5, bytes);
                file.extend(3 << 20);
            });
            assertThat(disk.list()).containsExactly("file", "plait.lock");
            DiskFile file = disk.open("file");
            assertThat(Arrays.mismatch(file.read(5, bytes.length), bytes)).isEqualTo(-1);
            assertThat(file.read((3 << 20) - 4, 4)).containsOnly(0);
            assertThatThrownBy(() -> file.read(3 << 20, 1)).isInstanceOf(EOFException.class);
            disk.close();
            assertThatThrownBy(file::size).isInstanceOf(IOException.class);
        }
    }

    @Test
    void foreignDirectoryIsLeftUntouched() throws IOException {
        Files.writeString(directory.resolve("notes.txt"), "mine");
        assertThatThrownBy(() -> FileDisk.open(directory)).hasMessageContainingAll("not a Plait", "notes.txt");
        assertThat(directory.toFile().list()).containsExactly("notes.txt");
    }

    @Test
    void litterIsNotForeign() throws IOException {
        Files.createDirectory(directory.resolve("lost+found"));
        Files.createFile(directory.resolve(".DS_Store"));
        try (FileDisk disk = FileDisk.open(directory)) {
            DataDirectory.open(disk, new Random(1));
            assertThat(disk.list()).contains("plait.id", "lost+found");
        }
    }

    @Test
    void fileInTheWayIsNamed() throws IOException {
        Path file = Files.createFile(directory.resolve("file"));
        for (Path path : List.of(file, file.resolve("below"))) {
            assertThatThrownBy(() -> FileDisk.open(path)).hasMessageStartingWith(file + " is not a directory");
        }
    }

    @Test
    void missingPermissionIsNamed() throws Exception {
        assertThat(directory.toFile().setWritable(false)).isTrue();
        try {
            // Root may write anywhere, until it gives up its capabilities.
            List<String> launcher = Files.isWritable(directory)
                    ? List.of("setpriv", "--bounding-set=-all", "--inh-caps=-all")
                    : List.of();
            for (Path path : List.of(directory, directory.resolve("below"))) {
                assertThat(openInAnotherProcess(launcher, path)).contains("permission denied", "this user");
            }
        } finally {
            assertThat(directory.toFile().setWritable(true)).isTrue();
        }
        FileDisk.open(directory).close();
    }

    @Test
    void pendingInterruptDoesNotDisturbOpeningAndIsKept() {
        Thread.currentThread().interrupt();
        try (FileDisk disk = FileDisk.open(directory.resolve("new"))) {
            DataDirectory.open(disk, new Random(1)).layoutCell().write(new byte[] {1});
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void noSpaceFromTheKernelIsAFullDisk() throws IOException {
        Path alwaysFull = Path.of("/dev/full");
        try (FileDisk disk = FileDisk.open(directory)) {
            Path link = Files.createSymbolicLink(directory.resolve("file"), alwaysFull);
            assertThatThrownBy(() -> disk.open("file").write(0, new byte[1]))
                    .isInstanceOf(DiskFullException.class)
                    .hasMessageContainingAll(directory.toString(), "is full", "Free some space");
            Files.delete(link);
        }
    }
}
