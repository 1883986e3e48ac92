package dev.plait.cli.internal;

import picocli.CommandLine.Command;

@Command(name = "mirror")
public final class MirrorCommand {}
