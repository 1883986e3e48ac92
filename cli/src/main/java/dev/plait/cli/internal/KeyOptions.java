package dev.plait.cli.internal;

import picocli.CommandLine.Option;

/** The files of a certificate and its key. {@link RouteArguments} reads them. */
@SuppressWarnings({"NullAway.Init", "UnusedVariable"})
final class KeyOptions {
    static final String PASSWORD_VARIABLE = "PLAIT_KEY_PASSWORD";

    @Option(
            names = "--cert",
            paramLabel = "FILE",
            description =
                    "A certificate or chain: PEM, DER, PKCS#7, PKCS#12 or JKS. Repeat it for a separate chain, or for RSA and ECDSA together.")
    private String[] certificates;

    @Option(names = "--key", paramLabel = "FILE", description = "A private key, unless --cert holds it.")
    private String[] keys;

    @Option(
            names = "--password-file",
            paramLabel = "FILE",
            description = "Its first line opens encrypted keys (default: $$" + PASSWORD_VARIABLE + ").")
    private String[] passwordFiles;
}
