package dev.plait.codec.internal.rsa;

import java.math.BigInteger;
import java.nio.IntBuffer;
import java.security.interfaces.RSAPrivateCrtKey;
import java.util.Optional;

/** A private key as rsa/layout.h lays it out. Immutable. */
public final class KernelKey {
    /** Some generators make a "2048-bit" key a few bits short. */
    public static final int MIN_BITS = 2040;

    /** What all jobs of one launch have in common. The exponent is unsigned. */
    record Shape(KernelSize size, int publicExponent) {}

    final Shape shape;
    final BigInteger modulus;
    final int[] words;

    private KernelKey(KernelSize size, RSAPrivateCrtKey key) {
        this.shape = new Shape(size, key.getPublicExponent().intValue());
        this.modulus = key.getModulus();
        this.words = new int[size.keyWords()];

        BigInteger p = key.getPrimeP();
        BigInteger q = key.getPrimeQ();
        int half = size.numberWords / 2;
        BigInteger halfSquare = BigInteger.ONE.shiftLeft(2 * half * size.wordBits);
        BigInteger square = halfSquare.pow(2).mod(modulus);
        BigInteger weightP =
                q.multiply(key.getCrtCoefficient()).multiply(square).mod(modulus);
        IntBuffer out = IntBuffer.wrap(words);
        put(
                out,
                size.numberWords,
                size.wordBits,
                modulus,
                square,
                weightP,
                square.subtract(weightP).mod(modulus));
        put(out, half, size.wordBits, p, q, halfSquare.mod(p), halfSquare.mod(q));
        put(out, half, Integer.SIZE, lessOne(key.getPrimeExponentP(), p), lessOne(key.getPrimeExponentQ(), q));
    }

    /** Takes the smallest kernel that holds both primes. */
    public static Optional<KernelKey> of(RSAPrivateCrtKey key, boolean vector) {
        BigInteger p = key.getPrimeP();
        BigInteger q = key.getPrimeQ();
        int exponentBits = key.getPublicExponent().bitLength();
        if (!p.multiply(q).equals(key.getModulus())
                || key.getModulus().bitLength() < MIN_BITS
                || exponentBits < 2
                || exponentBits > Integer.SIZE) {
            return Optional.empty();
        }
        return KernelSize.of(vector).stream()
                .filter(size -> p.max(q).bitLength() <= size.bits / 2)
                .findFirst()
                .map(size -> new KernelKey(size, key));
    }

    public int modulusBits() {
        return modulus.bitLength();
    }

    int modulusBytes() {
        return (modulus.bitLength() + 7) / 8;
    }

    private static BigInteger lessOne(BigInteger exponent, BigInteger prime) {
        return exponent.subtract(BigInteger.ONE).mod(prime.subtract(BigInteger.ONE));
    }

    private static void put(IntBuffer out, int count, int limbBits, BigInteger... numbers) {
        for (BigInteger number : numbers) {
            Limbs.put(out, number.toByteArray(), count, limbBits);
        }
    }
}
