package dev.plait.block.internal.catalog;

import dev.plait.runtime.PlaitException;
import io.netty.util.NetUtil;
import java.math.BigInteger;
import java.net.InetAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The addresses that begin with the same bits. */
public record Subnet(byte[] address, int bits) {
    private static final Pattern FORM = Pattern.compile("([^/]+)(?:/(\\d{1,3}))?");

    /** It never asks a name server. */
    public static Subnet parse(String text) {
        Matcher parts = FORM.matcher(text.strip());
        byte[] address = parts.matches() ? NetUtil.createByteArrayFromIpAddressString(parts.group(1)) : null;
        if (address != null) {
            int bits = parts.group(2) == null ? 8 * address.length : Integer.parseInt(parts.group(2));
            if (bits <= 8 * address.length) {
                return new Subnet(address, bits);
            }
        }
        throw new PlaitException("'" + text + "' is not a network. Write it like 10.1.0.0/16 or fd00::/8.");
    }

    static Subnet of(InetAddress one) {
        return new Subnet(one.getAddress(), 8 * one.getAddress().length);
    }

    boolean contains(Subnet other) {
        return other.address.length == address.length
                && other.bits >= bits
                && other.prefix(bits).equals(prefix(bits));
    }

    private BigInteger prefix(int length) {
        return new BigInteger(1, address).shiftRight(8 * address.length - length);
    }
}
