package dev.plait.cli.internal;

import picocli.CommandLine.Command;

@Command(name = "restore")
public final class RestoreCommand {}
