/** BoringSSL, driven through netty-tcnative, and the choice of who signs. */
@NullMarked
package dev.plait.proxy.internal.tls;

import org.jspecify.annotations.NullMarked;
