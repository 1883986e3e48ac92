package dev.plait.integration.tools;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.blob.BlobStore;
import dev.plait.integration.process.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;

class BlobCommandsTest extends WithServer {
    private Path file(String name, String content) throws IOException {
        return Files.writeString(directory.resolve(name), content);
    }

    @Test
    void putListGetAndRemove() throws Exception {
        Path copy = directory.resolve("copy");
        assertThat(cli.lines("blob ls")).isEmpty();
        assertThat(cli.fails(1, "blob get", "a", copy)).contains("no blob 'a'");
        assertThat(BlobStore.exists(plait)).isFalse();

        cli.lines("blob put", "docs/\033[2J\n", file("in", "0123456789"), "--meta", "type=text/plain");
        cli.lines("blob put", "a", file("in", "first"));
        cli.lines("snapshot create", "s");
        assertThat(cli.result("blob put", "a", file("in", "second")).err()).contains("replaces an earlier 'a'");

        assertThat(cli.lines("blob ls", "docs/")).singleElement().asString().startsWith("docs/\\u001b[2J\\n\t10\t");
        assertThat(cli.lines("blob ls", "--json").get(1)).contains("\"metadata\": {\"type\": \"text/plain\"}");
        cli.lines("blob get", "docs/\033[2J\n", copy, "--offset", 3, "--length", 4);
        assertThat(copy).hasContent("3456");
        assertThat(Files.getPosixFilePermissions(copy)).isEqualTo(Files.getPosixFilePermissions(file("new", "")));
        cli.lines("blob get", "a", copy, "--force", "--snapshot", "s");
        assertThat(copy).hasContent("first");

        assertThat(cli.fails(1, "blob rm", "a", "b\033")).contains("nothing was deleted");
        cli.lines("blob rm", "a", "a");
        assertThat(cli.lines("blob ls")).hasSize(1);
        assertThat(cli.lines("blob gc")).containsExactly("chunks freed: 0");
        cli.lines("snapshot delete", "s");
        cli.lines("blob gc", "--set-retention", "0");
        assertThat(chunks()).hasSize(1);
    }

    @Test
    void noFileIsOverwrittenUnaskedOrLeftHalfWritten() throws Exception {
        Path out = Files.createDirectory(directory.resolve("out"));
        Path precious = Files.writeString(out.resolve("precious"), "mine");
        Files.setPosixFilePermissions(precious, PosixFilePermissions.fromString("rw-r-----"));
        cli.lines("blob put", "a", file("in", "blob"));

        assertThat(cli.fails(1, "blob get", "a", precious)).contains("exists. Add --force");
        assertThat(precious).hasContent("mine");
        cli.lines("blob get", "a", precious, "--force");
        assertThat(Files.getPosixFilePermissions(precious)).isEqualTo(PosixFilePermissions.fromString("rw-r-----"));

        assertThat(cli.fails(1, "blob get", "a", out, "--force")).contains("is a directory");
        assertThat(cli.fails(1, "blob get", "a", out.resolve("x/y"))).contains("no directory");
        assertThat(cli.fails(1, "blob put", "a", out)).contains("is a directory");
        assertThat(cli.fails(1, "blob put", "a", out.resolve("absent"))).contains("no such file");

        plait.log().trim(chunks().get(0), plait.address());
        cli.fails(1, "blob get", "a", precious, "--force");
        assertThat(precious).hasContent("blob");
        assertThat(out.toFile().list()).containsExactly("precious");
    }

    @Test
    void aPutThatIsStoppedTakesItsChunksBack() throws Exception {
        Process put = new ProcessBuilder(Programs.java(
                        Programs.THIS_JDK,
                        "dev.plait.cli.Main",
                        "blob",
                        "put",
                        "--url",
                        server.url(),
                        "a",
                        "/dev/zero"))
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        try {
            eventually("a chunk arrives", () -> !chunks().isEmpty());
            put.destroy();
            assertThat(put.waitFor()).isNotZero();
        } finally {
            put.destroyForcibly();
        }
        assertThat(chunks()).isEmpty();
        assertThat(cli.lines("blob ls")).isEmpty();
    }

    private List<String> chunks() {
        return plait.log().streams(BlobStore.OBJECT, "", 10);
    }

    @Test
    void theFirstPutMakesTheDirectory() throws Exception {
        Cli local = new Cli("file:" + directory.resolve("store"));
        assertThat(local.fails(1, "blob ls")).contains("no store");
        local.lines("blob put", "a", file("in", "blob"));
        local.lines("blob get", "a", directory.resolve("copy"));
        assertThat(directory.resolve("copy")).hasContent("blob");
    }
}
