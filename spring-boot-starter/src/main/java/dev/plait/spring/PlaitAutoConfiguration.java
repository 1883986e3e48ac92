package dev.plait.spring;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.Plait;
import java.util.Optional;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;

/** Makes a {@link Plait} of {@code plait.url}, unless the application has its own, and closes it with the context. */
@AutoConfiguration
@EnableConfigurationProperties(PlaitProperties.class)
public final class PlaitAutoConfiguration {
    PlaitAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean
    @ConditionalOnProperty("plait.url")
    Plait plait(PlaitProperties properties, ObjectProvider<PlaitBuilderCustomizer> customizers) {
        Plait.Builder builder = Plait.builder(requireNonNull(properties.url()));
        Optional.ofNullable(properties.timeout()).ifPresent(builder::timeout);
        Optional.ofNullable(properties.sync()).ifPresent(builder::sync);
        Optional.ofNullable(properties.historyWindow()).ifPresent(builder::historyWindow);
        Optional.ofNullable(properties.viewMemory()).ifPresent(size -> builder.viewMemory(size.toBytes()));
        customizers.orderedStream().forEach(customizer -> customizer.customize(builder));
        return builder.connect();
    }
}
