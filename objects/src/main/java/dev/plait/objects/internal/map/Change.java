package dev.plait.objects.internal.map;

import dev.plait.runtime.Bytes;
import org.jspecify.annotations.Nullable;

/** A write of one key, with what it replaces. Null stands for no entry. */
record Change(byte[] key, @Nullable Bytes before, @Nullable Bytes after) {}
