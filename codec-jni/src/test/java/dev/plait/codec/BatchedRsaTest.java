package dev.plait.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.math.BigInteger;
import java.security.interfaces.RSAPrivateCrtKey;
import java.security.spec.RSAPrivateCrtKeySpec;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bouncycastle.crypto.Digest;
import org.bouncycastle.crypto.Signer;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.digests.SHA384Digest;
import org.bouncycastle.crypto.digests.SHA512Digest;
import org.bouncycastle.crypto.engines.RSAEngine;
import org.bouncycastle.crypto.params.RSAKeyParameters;
import org.bouncycastle.crypto.signers.PSSSigner;
import org.bouncycastle.crypto.signers.RSADigestSigner;
import org.bouncycastle.crypto.util.PrivateKeyFactory;
import org.bouncycastle.util.BigIntegers;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The kernel's own source, on emulated lanes. */
class BatchedRsaTest {
    private static final RSAPrivateCrtKey ORDINARY = RsaKeys.randomKey(1024, 1024, 65537, new Random(1));
    /** Its encoded PSS block is a byte shorter than its modulus. */
    private static final RSAPrivateCrtKey OF_2049_BITS = RsaKeys.randomKey(1025, 1024, 65537, new Random(2));

    private final Random random = new Random(3);
    private final BatchedRsa rsa = engine();

    BatchedRsa engine() {
        return BatchedRsa.emulated();
    }

    @BeforeAll
    static void requireLibrary() {
        Photos.requireLibrary();
    }

    @AfterEach
    void close() {
        rsa.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {2048, 3072, 4096})
    void agreesWithBigIntegerOnEdgeOperands(int bits) {
        BigInteger large = RsaKeys.largestPrime(bits / 2);
        BigInteger small = RsaKeys.smallestPrime(bits / 2);
        BigInteger n = large.multiply(small);
        List<BigInteger> operands = List.of(
                BigInteger.ZERO,
                BigInteger.ONE,
                n.subtract(BigInteger.ONE),
                large,
                small,
                n.subtract(large),
                BigInteger.ONE.shiftLeft(n.bitLength() - 1).subtract(BigInteger.ONE),
                BigInteger.ONE.shiftLeft(29 * 36),
                BigInteger.ONE.shiftLeft(bits / 2 / 52 * 52 + 52).subtract(BigInteger.ONE));
        check(List.of(RsaKeys.of(large, small, 65537), RsaKeys.of(small, large, 65537)), key -> operands);
    }

    @Test
    void keysOfEveryShapeShareTheEngine() {
        check(
                List.of(
                        ORDINARY,
                        OF_2049_BITS,
                        RsaKeys.edgeKey(2048),
                        RsaKeys.edgeKey(3072),
                        RsaKeys.edgeKey(4096),
                        RsaKeys.randomKey(1024, 1023, 3, random),
                        RsaKeys.randomKey(1024, 1024, 0xfffffffbL, random),
                        RsaKeys.randomKey(512, 1600, 65537, random)),
                key -> Stream.generate(() -> new BigInteger(5000, random).mod(key.getModulus()))
                        .limit(7)
                        .toList());
    }

    @Test
    void agreesWithBouncyCastleOnRandomOperands() throws IOException {
        RSAEngine reference = new RSAEngine();
        reference.init(true, PrivateKeyFactory.createKey(ORDINARY.getEncoded()));
        Map<CompletableFuture<byte[]>, byte[]> expected = new LinkedHashMap<>();
        for (int i = 0; i < 61; i++) {
            byte[] block = BigIntegers.asUnsignedByteArray(new BigInteger(2040, random));
            expected.put(rsa.apply(key(ORDINARY), block), reference.processBlock(block, 0, block.length));
        }
        expected.forEach((result, answer) -> assertThat(result.join()).isEqualTo(answer));
    }

    @ParameterizedTest
    @EnumSource
    void bouncyCastleAcceptsItsSignatures(RsaPadding padding) {
        byte[] message = "a message".getBytes(UTF_8);
        for (RSAPrivateCrtKey key : List.of(ORDINARY, OF_2049_BITS)) {
            Digest digest = padding.name().endsWith("256")
                    ? new SHA256Digest()
                    : padding.name().endsWith("384") ? new SHA384Digest() : new SHA512Digest();
            Signer verifier = padding.name().startsWith("PSS")
                    ? new PSSSigner(new RSAEngine(), digest, digest.getDigestSize())
                    : new RSADigestSigner(digest);
            verifier.init(false, new RSAKeyParameters(false, key.getModulus(), key.getPublicExponent()));
            verifier.update(message, 0, message.length);
            assertThat(verifier.verifySignature(
                            rsa.sign(key(key), padding, message).join()))
                    .isTrue();
        }
    }

    @Test
    void faultInOneHalfIsWithheldAndSparesItsNeighbours() {
        RSAPrivateCrtKey k = ORDINARY;
        BatchedRsa.Key damaged = key(RsaKeys.of(new RSAPrivateCrtKeySpec(
                k.getModulus(),
                k.getPublicExponent(),
                k.getPrivateExponent(),
                k.getPrimeP(),
                k.getPrimeQ(),
                k.getPrimeExponentP(),
                k.getPrimeExponentQ().flipBit(700),
                k.getCrtCoefficient())));
        List<CompletableFuture<byte[]>> results = IntStream.range(0, 12)
                .mapToObj(i -> rsa.apply(i % 3 == 1 ? damaged : key(k), new byte[] {2}))
                .toList();
        for (int i = 0; i < results.size(); i++) {
            if (i % 3 == 1) {
                assertThatThrownBy(results.get(i)::join)
                        .hasCauseInstanceOf(RsaException.class)
                        .hasMessageContaining("withheld");
            } else {
                assertThat(new BigInteger(1, results.get(i).join()))
                        .isEqualTo(BigInteger.TWO.modPow(k.getPrivateExponent(), k.getModulus()));
            }
        }
    }

    @Test
    void refusesWhatTheKernelCannotDo() {
        assertThatThrownBy(() -> rsa.apply(key(ORDINARY), ORDINARY.getModulus().toByteArray()))
                .hasMessageContaining("not below the key's modulus");
        assertThat(BatchedRsa.Key.of(RsaKeys.randomKey(512, 512, 65537, random)))
                .isEmpty();
        assertThat(BatchedRsa.Key.of(RsaKeys.of(ORDINARY.getPrimeP(), ORDINARY.getPrimeQ(), (1L << 32) + 15)))
                .isEmpty();
        BigInteger mersenne = BigInteger.ONE.shiftLeft(2203).subtract(BigInteger.ONE);
        assertThat(BatchedRsa.Key.of(RsaKeys.of(mersenne, ORDINARY.getPrimeQ(), 65537)))
                .isEmpty();
    }

    private void check(List<RSAPrivateCrtKey> keys, Function<RSAPrivateCrtKey, List<BigInteger>> operands) {
        List<Runnable> checks = new ArrayList<>();
        for (RSAPrivateCrtKey key : keys) {
            for (BigInteger operand : operands.apply(key)) {
                CompletableFuture<byte[]> result = rsa.apply(key(key), operand.toByteArray());
                checks.add(() -> assertThat(result.join())
                        .isEqualTo(BigIntegers.asUnsignedByteArray(
                                (key.getModulus().bitLength() + 7) / 8,
                                operand.modPow(key.getPrivateExponent(), key.getModulus()))));
            }
        }
        checks.forEach(Runnable::run);
    }

    static BatchedRsa.Key key(RSAPrivateCrtKey key) {
        return BatchedRsa.Key.of(key).orElseThrow();
    }
}
