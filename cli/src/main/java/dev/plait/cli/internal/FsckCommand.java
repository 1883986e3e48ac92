package dev.plait.cli.internal;

import picocli.CommandLine.Command;

@Command(name = "fsck")
public final class FsckCommand {}
