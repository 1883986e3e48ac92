/** Files, block devices and NVMe namespaces through io_uring. */
@NullMarked
package dev.plait.codec.internal.io;

import org.jspecify.annotations.NullMarked;
