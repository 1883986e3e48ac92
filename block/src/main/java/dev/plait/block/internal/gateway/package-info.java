/** What joins the catalogue, the families and the connections. */
@NullMarked
package dev.plait.block.internal.gateway;

import org.jspecify.annotations.NullMarked;
