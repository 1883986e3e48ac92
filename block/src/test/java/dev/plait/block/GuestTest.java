package dev.plait.block;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** One emulated machine, with an NVMe controller and a volume as its disk. It sees this machine's files, read-only. */
class GuestTest extends WithGateway {
    @Test
    @Timeout(600)
    void nvmePassthroughWorksAndAFileSystemOnAVolumePassesFsck() throws IOException {
        String kernel = System.getenv("PLAIT_TEST_KERNEL");
        Tools.need(kernel != null, "PLAIT_TEST_KERNEL: a directory in which Debian's kernel package has been unpacked");
        volumes.create("disk", 48 << 20, Volumes.Kind.LOCAL);
        Path nvme = DevicesTest.sparse(directory.resolve("nvme"), 8L << 30);
        String suite = Tools.java(DeviceSuite.class, "/dev/ng0n1", (8L << 30) / 4096).stream()
                .filter(word -> !word.startsWith("--add-"))
                .map(GuestTest::quoted)
                .collect(Collectors.joining(" "));
        Path script = Files.writeString(directory.resolve("script"), """
                set -e
                %s /dev/ng0n1 direct
                %s /dev/nvme0n1 direct
                %s
                mkfs.ext4 -q /dev/vda
                busybox mount -t ext4 /dev/vda /mnt
                busybox dd if=/dev/urandom of=/mnt/seed bs=1k count=999
                n=0
                while busybox mkdir /mnt/$n && busybox cp /mnt/seed /mnt/$n/; do n=$((n + 1)); done
                busybox umount /mnt
                echo "The disk is full after $n copies."
                """.formatted(
                        quoted(DevicesTest.sanitized()), quoted(DevicesTest.sanitized()), suite));

        String said =
                Tools.run("bash", Tools.CHECKOUT.resolve("block/src/test/guest.sh"), kernel, script, nvme, uri("disk"));
        assertThat(said)
                .containsSubsequence("The ring works.", "The ring works.", "The device works.", "No space left")
                .containsPattern("full after [34]\\d copies");

        volumes.snapshot("disk", "filled");
        connect("disk").deallocate(0, 48 << 20).join();
        Path image = directory.resolve("image");
        Tools.run("nbdcopy", uri("filled"), image);
        assertThat(Tools.run("/sbin/fsck.ext4", "-f", "-n", image)).contains("Pass 5");
        Tools.run("/sbin/debugfs", "-R", "dump /seed " + directory.resolve("seed"), image);
        Tools.run("/sbin/debugfs", "-R", "dump /29/seed " + directory.resolve("copy"), image);
        assertThat(directory.resolve("copy")).hasSize(999 << 10).hasSameBinaryContentAs(directory.resolve("seed"));
    }

    private static String quoted(Object word) {
        return "'" + word.toString().replace("'", "'\\''") + "'";
    }
}
