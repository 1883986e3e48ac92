/** Batches of RSA operations, and the devices that run the kernel on them. */
@NullMarked
package dev.plait.codec.internal.rsa;

import org.jspecify.annotations.NullMarked;
