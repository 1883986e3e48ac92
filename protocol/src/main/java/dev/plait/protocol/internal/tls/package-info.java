/** Certificates and tokens: their files, what they claim, and whether to believe it. */
@NullMarked
package dev.plait.protocol.internal.tls;

import org.jspecify.annotations.NullMarked;
