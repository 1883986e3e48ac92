package dev.plait.runtime.internal.deploy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.security.cert.Certificate;
import java.util.Collections;
import java.util.Enumeration;
import java.util.stream.Stream;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * Loads one version of a deployment. It does not see the server's libraries, so an application brings the versions that it
 * wants, and what passes the checks in one process runs in any other.
 */
public final class BundleLoader extends ClassLoader {
    static {
        registerAsParallelCapable();
    }

    private final Bundle bundle;
    private final ProtectionDomain domain;

    public BundleLoader(String name, Bundle bundle) {
        super(name, getPlatformClassLoader());
        this.bundle = bundle;
        // The checks take all classes of a directory for the application's own, and must not do so here.
        this.domain = new ProtectionDomain(new CodeSource(urlOf("deployed.jar"), (Certificate[]) null), null);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        String path = Bundle.pathOf(name);
        if (Bundle.isProvided(path)) {
            return Class.forName(name, false, BundleLoader.class.getClassLoader());
        }
        byte[] file = bundle.read(path);
        if (file == null) {
            throw new ClassNotFoundException(name);
        }
        byte[] stoppable = Bytecode.stoppable(file);
        return defineClass(name, stoppable, 0, stoppable.length, domain);
    }

    /** A class's file is as it was deployed, so that its fingerprints are those of its clients. */
    @Override
    protected @Nullable URL findResource(String path) {
        if (Bundle.isProvided(path)) {
            return BundleLoader.class.getResource("/" + path);
        }
        return bundle.has(path) ? urlOf(path) : null;
    }

    @Override
    protected Enumeration<URL> findResources(String path) {
        return Collections.enumeration(Stream.ofNullable(findResource(path)).toList());
    }

    private URL urlOf(String path) {
        try {
            return new URL("plait", null, -1, "/" + path, new Opener(bundle, path));
        } catch (MalformedURLException e) {
            throw new IllegalArgumentException(path, e);
        }
    }

    @RequiredArgsConstructor
    private static final class Opener extends URLStreamHandler {
        private final Bundle bundle;
        private final String path;

        @Override
        protected URLConnection openConnection(URL location) {
            return new URLConnection(location) {
                @Override
                public void connect() {}

                @Override
                public InputStream getInputStream() throws IOException {
                    byte[] content = bundle.read(path);
                    if (content == null) {
                        throw new java.io.FileNotFoundException(path);
                    }
                    return new ByteArrayInputStream(content);
                }
            };
        }
    }
}
