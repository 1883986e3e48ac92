package dev.plait.codec;

import java.math.BigInteger;
import java.security.KeyFactory;
import java.security.interfaces.RSAPrivateCrtKey;
import java.security.spec.RSAPrivateCrtKeySpec;
import java.util.Map;
import java.util.Random;

/** Keys from chosen primes, which are at hand at once and push the arithmetic to its edges. */
public final class RsaKeys {
    /** For b bits: 2^b minus this is the largest prime, and 2^(b-1) plus the second the smallest. */
    private static final Map<Integer, int[]> NEAREST =
            Map.of(1024, new int[] {105, 1155}, 1536, new int[] {3453, 699}, 2048, new int[] {1557, 1919});

    private RsaKeys() {}

    /** All its limbs are ones. */
    public static BigInteger largestPrime(int bits) {
        return BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.valueOf(NEAREST.get(bits)[0]));
    }

    /** Nearly all its limbs are zeros. */
    public static BigInteger smallestPrime(int bits) {
        return BigInteger.ONE.shiftLeft(bits - 1).add(BigInteger.valueOf(NEAREST.get(bits)[1]));
    }

    public static RSAPrivateCrtKey edgeKey(int bits) {
        return of(largestPrime(bits / 2), smallestPrime(bits / 2), 65537);
    }

    public static RSAPrivateCrtKey randomKey(int bitsP, int bitsQ, long exponent, Random random) {
        return of(prime(bitsP, exponent, random), prime(bitsQ, exponent, random), exponent);
    }

    public static RSAPrivateCrtKey of(BigInteger p, BigInteger q, long exponent) {
        BigInteger e = BigInteger.valueOf(exponent);
        BigInteger p1 = p.subtract(BigInteger.ONE);
        BigInteger q1 = q.subtract(BigInteger.ONE);
        BigInteger d = e.modInverse(p1.multiply(q1));
        return of(new RSAPrivateCrtKeySpec(p.multiply(q), e, d, p, q, d.mod(p1), d.mod(q1), q.modInverse(p)));
    }

    public static RSAPrivateCrtKey of(RSAPrivateCrtKeySpec spec) {
        try {
            return (RSAPrivateCrtKey) KeyFactory.getInstance("RSA").generatePrivate(spec);
        } catch (java.security.GeneralSecurityException e) {
            throw new AssertionError(e);
        }
    }

    private static BigInteger prime(int bits, long exponent, Random random) {
        BigInteger prime = new BigInteger(bits, random).setBit(bits - 1).setBit(bits - 2);
        do {
            prime = prime.nextProbablePrime();
        } while (!prime.subtract(BigInteger.ONE)
                .gcd(BigInteger.valueOf(exponent))
                .equals(BigInteger.ONE));
        return prime;
    }
}
