package dev.plait.cli.internal;

import picocli.CommandLine.Command;

@Command(name = "backup")
public final class BackupCommand {}
