package dev.plait.block;

import static dev.plait.block.NbdClient.READ;
import static dev.plait.block.NbdClient.TRIM;
import static dev.plait.block.NbdClient.WRITE;
import static dev.plait.block.NbdClient.ZEROES;
import static dev.plait.block.Tools.run;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class NbdTest extends WithGateway {
    private static final int EPERM = 1;
    private static final int EINVAL = 22;
    private static final int ENOSPC = 28;

    @ParameterizedTest
    @EnumSource
    void theUsualToolsWork(Volumes.Kind kind) throws IOException {
        volumes.create("disk", 16 << 20, kind);
        assertThat(run("nbdinfo", "--list", uri("")))
                .contains(
                        "export=\"disk\"",
                        "newstyle-fixed",
                        "base:allocation",
                        "can_flush: true",
                        "can_fua: true",
                        "can_multi_conn: true",
                        "can_trim: true",
                        "can_zero: true");

        byte[] content = Arrays.copyOf(noise(1, 5 << 20), 16 << 20);
        Path image = Files.write(directory.resolve("image"), content);
        run("nbdcopy", "--connections=4", "--threads=4", image, uri("disk"));
        assertThat(run("qemu-img", "compare", "-f", "raw", "-F", "raw", image, uri("disk")))
                .contains("identical");
        assertThat(run("nbdinfo", "--map", uri("disk")).strip().replaceAll("\\s+", " "))
                .isEqualTo("0 5242880 0 data 5242880 11534336 3 hole,zero");
        volumes.snapshot("disk", "before");

        Stream<String> script = Stream.of(
                "write -P 7 1000 10000",
                "write -f -P 8 4095 2",
                "write -z 20000 5000",
                "write -z -u 30000 70000",
                "discard 1M 1M",
                "flush",
                "read -P 7 1000 3095",
                "read -P 8 4095 2",
                "read -P 7 4097 6903",
                "read -P 0 20000 5000",
                "read -P 0 30000 70000",
                "read -P 0 1M 1M");
        Stream<String> options = script.flatMap(line -> Stream.of("-c", line));
        assertThat(run(Stream.concat(Stream.of("qemu-io", "-f", "raw", "-d", "unmap", uri("disk")), options)
                        .toArray()))
                .doesNotContain("fail");
        run(
                "fio",
                "--name=v",
                "--ioengine=nbd",
                "--uri=" + uri("disk"),
                "--rw=randwrite",
                "--bsrange=512-64k",
                "--size=16m",
                "--iodepth=16",
                "--fsync=50",
                "--verify=crc32c",
                "--verify_state_save=0");

        restart();
        Path copy = directory.resolve("copy");
        run("nbdcopy", uri("before"), copy);
        assertThat(Files.mismatch(image, copy)).isEqualTo(-1);
        run("nbdinfo", "--is", "read-only", uri("before"));
    }

    @Test
    void badRequestsGetTheirErrorsAndTheConnectionGoesOn() throws IOException {
        volumes.create("disk", 1L << 30, Volumes.Kind.LOCAL);
        volumes.snapshot("disk", "frozen");
        NbdClient client = keep(new NbdClient(gateway.nbdAddress(), "disk"));
        client.writeAndFlush(0, noise(1, 100));

        assertThat(client.call(READ, 0, (1L << 30) - 1, 2)).isEqualTo(EINVAL);
        assertThat(client.call(READ, 0, -1, 2)).isEqualTo(EINVAL);
        assertThat(client.call(READ, 0, Long.MAX_VALUE, 2)).isEqualTo(EINVAL);
        assertThat(client.call(READ, 0, 0, -1)).isEqualTo(EINVAL);
        assertThat(client.call(READ, 1 << 9, 0, 1)).isEqualTo(EINVAL);
        assertThat(client.call(WRITE, 0, 1L << 30, 1, new byte[1])).isEqualTo(ENOSPC);
        assertThat(client.call(WRITE, 2, 0, 3, new byte[3])).isEqualTo(EINVAL);
        assertThat(client.call(WRITE, 0, 0, (32 << 20) + 1, new byte[(32 << 20) + 1]))
                .isEqualTo(EINVAL);
        assertThat(client.call(TRIM, 0, 0, -1)).isEqualTo(EINVAL);
        assertThat(client.call(ZEROES, 0, 0, -1)).isEqualTo(ENOSPC);
        assertThat(client.call(7, 0, 0, 1)).as("block status, not negotiated").isEqualTo(EINVAL);
        assertThat(client.call(99, 0, 0, 0)).isEqualTo(EINVAL);
        assertThat(client.read(0, 0)).isEmpty();

        NbdClient reader = keep(new NbdClient(gateway.nbdAddress(), "frozen"));
        assertThat(reader.call(WRITE, 0, 0, 1, new byte[1])).isEqualTo(EPERM);
        assertThat(reader.call(TRIM, 0, 0, BLOCK)).isEqualTo(EPERM);
        reader.out.write(new byte[28]);
        reader.out.flush();
        assertThat(reader.in.read()).isEqualTo(-1);

        client.writeAndFlush(BLOCK + 1, noise(2, 32 << 20));
        assertThat(Arrays.equals(client.read(BLOCK + 1, 32 << 20), noise(2, 32 << 20)))
                .isTrue();
        assertThat(client.read(0, 100)).isEqualTo(noise(1, 100));
    }

    @Test
    void badOptionsGetTheirErrorsAndTheOldWayInWorks() throws IOException {
        volumes.create("disk", 1 << 20, Volumes.Kind.LOCAL);
        volumes.create("secret", 1 << 20, Volumes.Kind.LOCAL, Share.DEFAULT, true);
        NbdClient client = keep(new NbdClient(gateway.nbdAddress()));
        assertThat(client.option(999, new byte[5])).isEqualTo(0x80000001);
        assertThat(client.option(5, new byte[0])).as("TLS").isEqualTo(0x80000002);
        assertThat(client.option(3, new byte[1])).isEqualTo(0x80000003);
        assertThat(client.option(7, new byte[] {-1, -1, -1, -1, 0, 0})).isEqualTo(0x80000003);
        assertThat(client.option(10, new byte[8]))
                .as("a context without structured replies")
                .isEqualTo(0x80000003);
        assertThat(client.option(7, new byte[100_000])).isEqualTo(0x80000009);
        assertThat(client.go("nothing")).isEqualTo(0x80000006);
        assertThat(client.go("secret")).isEqualTo(0x80000006);
        client.sendOption(1, "disk".getBytes(UTF_8));
        assertThat(client.in.readLong()).isEqualTo(1 << 20);
        client.in.skipNBytes(2);
        assertThat(client.read(5, 3)).containsOnly(0);

        String token = volumes.issueToken("secret", Access.READ_ONLY);
        assertThat(keep(new NbdClient(gateway.nbdAddress(), "secret:" + token)).call(WRITE, 0, 0, 1, new byte[1]))
                .isEqualTo(EPERM);
    }

    @Test
    void aClientThatNeverReadsOrStopsHalfwayHurtsNoOther() throws IOException {
        volumes.create("disk", 1L << 30, Volumes.Kind.LOCAL);
        NbdClient deaf = keep(new NbdClient(gateway.nbdAddress(), "disk"));
        for (int i = 0; i < 1000; i++) {
            deaf.send(READ, 0, 0, 32 << 20, new byte[0]);
        }
        keep(new NbdClient(gateway.nbdAddress(), "disk")).send(WRITE, 0, 0, BLOCK, noise(1, 100));

        NbdClient client = keep(new NbdClient(gateway.nbdAddress(), "disk"));
        assertThat(client.read(0, BLOCK)).containsOnly(0);
        client.writeAndFlush(0, noise(2, BLOCK));
    }

    private Path savedOnWindows(Path file) throws IOException {
        String text = "\ufeff" + Files.readString(file).replace("\n", "\r\n");
        return Files.writeString(directory.resolve(file.getFileName()), text, StandardCharsets.UTF_16LE);
    }

    @Test
    void tlsIsRequiredOnBothPortsAndBetweenGateways() throws IOException {
        Path keys = Files.createDirectory(directory.resolve("keys"));
        Path authority = keys.resolve("ca-cert.pem");
        Path certificate = keys.resolve("both.pem");
        Path key = keys.resolve("client-key.pem");
        String issue = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes ";
        run(
                "sh",
                "-c",
                "cd \"$0\" && " + issue + "-subj /CN=ca -keyout ca-key.pem -out ca-cert.pem && "
                        + issue
                        + "-subj /CN=both -keyout client-key.pem -out both.pem -CA ca-cert.pem -CAkey ca-key.pem"
                        + " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
                keys);
        Gateway secure = keep(builder("b")
                .tls(savedOnWindows(certificate), savedOnWindows(key), savedOnWindows(authority))
                .start());
        assertThatThrownBy(() -> builder("c").tls(certificate, keys.resolve("ca-key.pem"), null))
                .hasMessageContaining("is not the key of the certificate");
        volumes.create("disk", 4 << 20, Volumes.Kind.LOCAL);
        volumes.migrate("disk", secure.nbdAddress());
        Path image = Files.write(directory.resolve("image"), noise(1, 4 << 20));
        Object[] write = {
            "qemu-img",
            "convert",
            "-n",
            "--object",
            "tls-creds-x509,id=t,endpoint=client,dir=" + keys,
            "--target-image-opts",
            image,
            "driver=nbd,host=127.0.0.1,export=disk,tls-creds=t,port="
                    + secure.nbdAddress().split(":", -1)[1]
        };

        assertThat(keep(new NbdClient(secure.nbdAddress())).go("disk")).isEqualTo(0x80000005);
        assertThat(Tools.attempt(write).status()).as("without a certificate").isNotZero();
        Files.copy(certificate, keys.resolve("client-cert.pem"));
        run(write);
        String token = volumes.issueToken("disk", Access.READ_ONLY);
        assertHolds(
                keep(VolumeClient.connect(secure.nativeAddress(), "disk", token, savedOnWindows(authority))),
                0,
                noise(1, 4 << 20));
        assertThatThrownBy(() -> VolumeClient.connect(secure.nativeAddress(), "disk", token))
                .hasMessageContaining("TLS");
        assertThat(keep(new NbdClient(gateway.nbdAddress(), "disk")).read(0, BLOCK))
                .isEqualTo(noise(1, BLOCK));
    }
}
