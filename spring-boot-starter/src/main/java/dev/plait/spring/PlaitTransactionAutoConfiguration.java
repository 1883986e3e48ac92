package dev.plait.spring;

import dev.plait.runtime.Plait;
import dev.plait.spring.internal.RetryingAdvice;
import lombok.extern.slf4j.Slf4j;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigureOrder;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Fallback;
import org.springframework.context.annotation.Role;
import org.springframework.core.Ordered;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.annotation.AbstractTransactionManagementConfiguration;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.support.TransactionOperations;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Makes {@code @Transactional} cover Plait, and retry conflicts.
 *
 * <p>Boot leaves out a database's transaction manager if it finds another, so this comes last, and its manager is a
 * fallback: adding Plait to an application never changes what its {@code @Transactional} methods mean. Coming last, it
 * has to enable those itself where nothing else has.
 */
@Slf4j
@AutoConfiguration(
        after = PlaitAutoConfiguration.class,
        afterName = {
            "org.springframework.boot.autoconfigure.transaction.TransactionAutoConfiguration",
            "org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration"
        })
@AutoConfigureOrder(Ordered.LOWEST_PRECEDENCE)
@ConditionalOnSingleCandidate(Plait.class)
public final class PlaitTransactionAutoConfiguration {
    PlaitTransactionAutoConfiguration() {}

    @Bean
    @Fallback
    @Qualifier("plait")
    @ConditionalOnMissingBean
    PlaitTransactionManager plaitTransactionManager(Plait plait, ListableBeanFactory beans) {
        if (beans.getBeanNamesForType(TransactionManager.class, false, false).length > 1) {
            log.info("The application has another transaction manager, so a plain @Transactional does not cover Plait."
                    + " Write @Transactional(\"plait\") where it should.");
        }
        return new PlaitTransactionManager(plait);
    }

    @Bean
    @ConditionalOnMissingBean(TransactionOperations.class)
    @ConditionalOnSingleCandidate(PlatformTransactionManager.class)
    TransactionTemplate transactionTemplate(PlatformTransactionManager manager) {
        return new TransactionTemplate(manager);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static RetryingAdvice.Installer plaitRetryInstaller() {
        return new RetryingAdvice.Installer();
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnMissingBean(AbstractTransactionManagementConfiguration.class)
    static class WhereNotYetEnabled {
        @Configuration(proxyBeanMethods = false)
        @EnableTransactionManagement
        static class Enable {}
    }
}
