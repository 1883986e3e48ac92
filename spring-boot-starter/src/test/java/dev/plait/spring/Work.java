package dev.plait.spring;

import java.io.IOException;
import java.util.function.Supplier;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** A bean that runs whatever it is given, under each kind of annotation. */
class Work {
    interface Body {
        void run() throws Exception;
    }

    @Transactional
    public void required(Body body) throws Exception {
        body.run();
    }

    @Transactional("plait")
    public void onPlait(Body body) throws Exception {
        body.run();
    }

    @Transactional
    public <T> T returning(Supplier<T> body) {
        return body.get();
    }

    @Transactional(readOnly = true)
    public void readOnly(Body body) throws Exception {
        body.run();
    }

    @Transactional(rollbackFor = IOException.class, noRollbackFor = IllegalStateException.class)
    public void withRules(Body body) throws Exception {
        body.run();
    }

    @Transactional(timeout = 0)
    public void late(Body body) throws Exception {
        body.run();
    }

    @Transactional(propagation = Propagation.REQUIRES_NEW)
    public void requiresNew(Body body) throws Exception {
        body.run();
    }

    @Transactional(propagation = Propagation.NESTED)
    public void nested(Body body) throws Exception {
        body.run();
    }

    @Transactional(propagation = Propagation.NOT_SUPPORTED)
    public void notSupported(Body body) throws Exception {
        body.run();
    }

    @Transactional(propagation = Propagation.MANDATORY)
    public void mandatory(Body body) throws Exception {
        body.run();
    }
}
