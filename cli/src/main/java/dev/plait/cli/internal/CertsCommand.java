package dev.plait.cli.internal;

import picocli.CommandLine.Command;

@Command(name = "certs")
public final class CertsCommand {}
