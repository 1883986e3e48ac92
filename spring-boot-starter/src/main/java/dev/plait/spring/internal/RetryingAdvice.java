package dev.plait.spring.internal;

import lombok.RequiredArgsConstructor;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.PriorityOrdered;
import org.springframework.transaction.interceptor.BeanFactoryTransactionAttributeSourceAdvisor;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionInterceptor;

/**
 * Runs Spring's transaction interceptor again after a conflict. The manager cannot just repeat the interceptor's callback:
 * a second run would skip the advice that lies inside the transaction, and an exception from the first would be thrown after
 * the second had committed.
 */
@RequiredArgsConstructor
public final class RetryingAdvice implements MethodInterceptor {
    private final TransactionInterceptor interceptor;

    /** Wraps the interceptor in place, so that no other advice can come between the two. */
    public static final class Installer implements BeanPostProcessor, PriorityOrdered {
        @Override
        public Object postProcessAfterInitialization(Object bean, String name) {
            if (bean instanceof BeanFactoryTransactionAttributeSourceAdvisor advisor
                    && advisor.getAdvice() instanceof TransactionInterceptor interceptor) {
                advisor.setAdvice(new RetryingAdvice(interceptor));
            }
            return bean;
        }

        @Override
        public int getOrder() {
            return LOWEST_PRECEDENCE;
        }
    }

    @Override
    public @Nullable Object invoke(MethodInvocation call) throws Throwable {
        TransactionAttributeSource source = interceptor.getTransactionAttributeSource();
        Object target = call.getThis();
        TransactionAttribute attribute = source == null
                ? null
                : source.getTransactionAttribute(
                        call.getMethod(), target == null ? null : AopUtils.getTargetClass(target));
        if (attribute == null || !(call instanceof ProxyMethodInvocation repeatable)) {
            return interceptor.invoke(call);
        }
        return Runs.repeat(attribute, () -> interceptor.invoke(repeatable.invocableClone()));
    }
}
