/** A client, transactions, health and metrics for Spring Boot 3.5 and 4. */
@NullMarked
package dev.plait.spring;

import org.jspecify.annotations.NullMarked;
