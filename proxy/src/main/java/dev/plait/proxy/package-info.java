/** A TLS proxy for any TCP service. Start at {@link dev.plait.proxy.TlsProxy}. */
@NullMarked
package dev.plait.proxy;

import org.jspecify.annotations.NullMarked;
