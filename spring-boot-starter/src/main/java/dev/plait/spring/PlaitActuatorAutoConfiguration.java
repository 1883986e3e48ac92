package dev.plait.spring;

import dev.plait.runtime.Plait;
import dev.plait.spring.internal.PlaitMetrics;
import dev.plait.spring.internal.StoreProbe;
import io.micrometer.core.instrument.binder.MeterBinder;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Adds a health indicator and metrics, where the application has Actuator or Micrometer. */
@AutoConfiguration(after = PlaitAutoConfiguration.class)
@ConditionalOnSingleCandidate(Plait.class)
@EnableConfigurationProperties(PlaitProperties.class)
public final class PlaitActuatorAutoConfiguration {
    PlaitActuatorAutoConfiguration() {}

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterBinder.class)
    static class Metrics {
        @Bean
        @ConditionalOnMissingBean(name = "plaitMetrics")
        MeterBinder plaitMetrics(Plait plait) {
            return new PlaitMetrics(plait);
        }
    }

    /** Boot 4 moved the health classes. The class condition is evaluated first, and keeps the other line's from loading. */
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass({HealthIndicator.class, ConditionalOnEnabledHealthIndicator.class})
    static class HealthOfBoot4 {
        @Bean
        @ConditionalOnEnabledHealthIndicator("plait")
        @ConditionalOnMissingBean(name = "plaitHealthIndicator")
        HealthIndicator plaitHealthIndicator(Plait plait, PlaitProperties properties) {
            StoreProbe probe = new StoreProbe(plait, properties.healthTimeout());
            return () -> {
                StoreProbe.Report report = probe.ask();
                return Health.status(report.status())
                        .withDetails(report.details())
                        .build();
            };
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass({
        org.springframework.boot.actuate.health.HealthIndicator.class,
        org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator.class
    })
    static class HealthOfBoot3 {
        @Bean
        @org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator("plait")
        @ConditionalOnMissingBean(name = "plaitHealthIndicator")
        org.springframework.boot.actuate.health.HealthIndicator plaitHealthIndicator(
                Plait plait, PlaitProperties properties) {
            StoreProbe probe = new StoreProbe(plait, properties.healthTimeout());
            return () -> {
                StoreProbe.Report report = probe.ask();
                return org.springframework.boot.actuate.health.Health.status(report.status())
                        .withDetails(report.details())
                        .build();
            };
        }
    }
}
