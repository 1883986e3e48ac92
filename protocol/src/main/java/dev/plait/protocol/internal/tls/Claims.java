package dev.plait.protocol.internal.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.protocol.internal.seam.Principal;
import dev.plait.protocol.internal.seam.Principal.Grant;
import dev.plait.protocol.internal.seam.Principal.Right;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * How a certificate names a principal: by its common name, and by these URIs among its alternative names.
 *
 * <pre>
 * plait:node                                                   a node, which has all rights
 * plait:read:PREFIX  plait:write:PREFIX  plait:admin:PREFIX    PREFIX is percent-encoded UTF-8
 * plait:token                                                  see {@link Tokens}
 * </pre>
 */
public final class Claims {
    public static final String TOKEN = "plait:token";

    private static final String SCHEME = "plait:";
    private static final String NODE = "plait:node";
    private static final Pattern GRANT = Pattern.compile("plait:(read|write|admin):((?:[^%]|%\\p{XDigit}{2})*+)");
    private static final Pattern COMMON_NAME = Pattern.compile("(?:^|(?<!\\\\)[,+])CN=((?:\\\\.|[^,+\\\\])++)");

    // The tags of RFC 5280's GeneralName.
    private static final int DNS_NAME = 2;
    private static final int URI_NAME = 6;
    private static final int IP_ADDRESS = 7;

    private Claims() {}

    public static List<String> urisOf(Principal principal) {
        return principal.node()
                ? List.of(NODE)
                : principal.grants().stream().map(Claims::uriOf).toList();
    }

    private static String uriOf(Grant grant) {
        return SCHEME + grant.right().word() + ":"
                + URLEncoder.encode(grant.prefix(), UTF_8).replace("+", "%20").replace("%2F", "/");
    }

    /** A claim that this version does not know might be a restriction, so it is refused. */
    static Principal principalOf(X509Certificate certificate, String label) throws CredentialException {
        List<Grant> grants = new ArrayList<>();
        for (String uri : names(certificate, URI_NAME)) {
            Matcher grant = GRANT.matcher(uri);
            if (grant.matches()) {
                grants.add(new Grant(
                        Right.valueOf(grant.group(1).toUpperCase(Locale.ROOT)),
                        URLDecoder.decode(grant.group(2).replace("+", "%2B"), UTF_8)));
            } else if (uri.startsWith(SCHEME) && !uri.equals(NODE) && !uri.equals(TOKEN)) {
                throw new CredentialException(
                        label + " claims " + uri + ", which this version of Plait does not know. Issue it again.");
            }
        }
        if (isNode(certificate)) {
            return Principal.ofNode(nameOf(certificate));
        } else if (grants.isEmpty()) {
            throw new CredentialException(label + " grants no rights. Issue it with plait certs issue.");
        }
        return new Principal(nameOf(certificate), false, List.copyOf(grants));
    }

    static String nameOf(X509Certificate certificate) {
        String subject = certificate.getSubjectX500Principal().getName();
        Matcher name = COMMON_NAME.matcher(subject);
        String whole = name.find() ? name.group(1) : subject;
        return whole.substring(0, Math.min(whole.length(), 200)).replaceAll("\\p{Cc}", "?");
    }

    static boolean isNode(X509Certificate certificate) {
        return names(certificate, URI_NAME).contains(NODE) && !isToken(certificate);
    }

    static boolean isToken(X509Certificate certificate) {
        return names(certificate, URI_NAME).contains(TOKEN);
    }

    static List<String> hostsOf(X509Certificate certificate) {
        return Stream.concat(names(certificate, DNS_NAME).stream(), names(certificate, IP_ADDRESS).stream())
                .toList();
    }

    private static List<String> names(X509Certificate certificate, int tag) {
        try {
            Collection<List<?>> all = certificate.getSubjectAlternativeNames();
            return all == null
                    ? List.of()
                    : all.stream()
                            .filter(name -> name.get(0).equals(tag))
                            .map(name -> String.valueOf(name.get(1)))
                            .toList();
        } catch (CertificateParsingException e) {
            return List.of();
        }
    }
}
