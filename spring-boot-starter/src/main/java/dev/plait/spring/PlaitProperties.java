package dev.plait.spring;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The settings under {@code plait}. One that is left out keeps the client's default.
 *
 * @param url The store: mem:, file:DIR or plait://HOST:PORT. Without it there is no client.
 * @param timeout How long a call waits for the store, and a transaction keeps retrying. The default is 30 seconds.
 * @param sync Whether an embedded store syncs its disk before it acknowledges a write. By default it does.
 * @param historyWindow How long an embedded store keeps history. The default is 10 minutes.
 * @param viewMemory Roughly how much heap the local views may take together. The default is a quarter of it.
 * @param healthTimeout How long the health indicator waits for the store.
 */
@ConfigurationProperties("plait")
public record PlaitProperties(
        @Nullable String url,
        @Nullable Duration timeout,
        @Nullable Boolean sync,
        @Nullable Duration historyWindow,
        @Nullable DataSize viewMemory,
        @DefaultValue("3s") Duration healthTimeout) {}
