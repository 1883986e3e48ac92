package dev.plait.block.internal.gateway;

import dev.plait.block.internal.catalog.Catalog;
import dev.plait.block.internal.catalog.Tokens;
import dev.plait.block.internal.device.Device;
import dev.plait.block.internal.device.Loop;
import dev.plait.block.internal.net.Budget;
import dev.plait.block.internal.net.NativeSession;
import dev.plait.block.internal.net.NbdSession;
import dev.plait.block.internal.net.Sockets;
import dev.plait.block.internal.net.Tls;
import dev.plait.block.internal.share.Ceiling;
import dev.plait.block.internal.share.Scheduler;
import dev.plait.block.internal.store.Pool;
import dev.plait.block.internal.store.Probe;
import dev.plait.block.internal.store.SlotTable;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.Watch;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.util.concurrent.GlobalEventExecutor;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import lombok.extern.slf4j.Slf4j;

/** A running gateway: it puts the parts together, and takes them apart in the reverse order. */
@Slf4j
@SuppressWarnings({"NullAway.Init", "FutureReturnValueIgnored"}) // It is not shown to anybody before it has started.
public final class Assembly {
    private static final int MAX_CONNECTIONS = 1024;
    private static final long RELEASE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private final ArrayDeque<Runnable> undo = new ArrayDeque<>();
    private final Threads threads = new Threads();
    private final ChannelGroup channels = new DefaultChannelGroup(GlobalEventExecutor.INSTANCE, true);
    private final AtomicBoolean reconcileDue = new AtomicBoolean();
    private Catalog catalog;
    private Pool pool;
    private Host host;
    private Switchboard switchboard;
    private Ceiling ceiling;
    private String certificate;
    private int lastFreeExtents;
    private boolean lostWrites;
    public String nbdAddress;
    public String nativeAddress;

    private Assembly() {}

    public static Assembly start(Plait plait, Settings settings) {
        Assembly assembly = new Assembly();
        try {
            assembly.assemble(plait, settings);
            return assembly;
        } catch (RuntimeException e) {
            assembly.takeApart();
            throw e;
        }
    }

    private void assemble(Plait plait, Settings settings) {
        undo.push(threads::stop);
        SlotTable.prepare();
        catalog = new Catalog(plait);
        Device.Real device = Devices.open(settings);
        undo.push(device::close);
        pool = new Pool(
                device,
                Devices.pathOf(settings).toString(),
                catalog.settings().store(),
                settings.force,
                Pool.EXTENT_BLOCKS,
                Tokens.id());
        EventLoopGroup loops = Sockets.loops(settings.threads, "plait-gateway");
        undo.push(() -> loops.shutdownGracefully(0, 5, TimeUnit.SECONDS).awaitUninterruptibly());

        ceiling = new Ceiling();
        Ceiling none = new Ceiling();
        List<Core> cores = new ArrayList<>();
        for (int i = 0; i < settings.threads; i++) {
            EventLoop netty = loops.next();
            Loop loop = Loop.of(netty);
            try {
                cores.add(new Core(
                        netty,
                        loop,
                        device.queue(netty),
                        new Scheduler(loop, ceiling, settings.fair),
                        new Scheduler(loop, none, settings.fair)));
            } catch (IOException e) {
                throw new PlaitException(
                        "The device cannot be given to " + settings.threads + " threads: " + e.getMessage(), e);
            }
        }
        host = new Host(catalog, pool, cores, threads, settings.leaseTime);
        undo.push(this::stopHost);
        host.recover();
        ceiling.perSecond = settings.ceiling > 0
                ? settings.ceiling
                : Probe.ceiling(pool, cores.get(0).loop(), cores.get(0).queue());
        switchboard = new Switchboard(catalog, host, threads.waiters);
        undo.push(() -> channels.close().awaitUninterruptibly());
        listen(loops, settings);
        var unused = host.onControlThread(() -> {
            reconcile();
            return true;
        });
        Watch watch = catalog.watch(this::reconcileSoon);
        undo.push(watch::close);
        threads.control.scheduleWithFixedDelay(this::tick, 1, 1, TimeUnit.SECONDS);
    }

    private void listen(EventLoopGroup loops, Settings settings) {
        Tls tls = settings.tls;
        Budget budget = new Budget();
        certificate = tls == null ? "" : tls.certificate();
        InetSocketAddress address = Sockets.resolve(settings.listen);
        int nbdPort = bind(
                loops,
                address,
                pipeline -> pipeline.addLast(new NbdSession(switchboard, budget, tls == null ? null : tls.nbd())));
        int nativePort = bind(loops, new InetSocketAddress(address.getAddress(), settings.nativePort), pipeline -> {
            if (tls != null) {
                pipeline.addLast(tls.own().newHandler(pipeline.channel().alloc()));
            }
            pipeline.addLast(new NativeSession(switchboard, budget));
        });
        String name = settings.advertise != null
                ? settings.advertise
                : address.getAddress().isAnyLocalAddress()
                        ? ownName()
                        : Sockets.parse(settings.listen).host();
        nbdAddress = new Endpoint(name, nbdPort).toString();
        nativeAddress = new Endpoint(name, nativePort).toString();
    }

    private static String ownName() {
        try {
            return InetAddress.getLocalHost().getHostName();
        } catch (UnknownHostException e) {
            throw new PlaitException(
                    "This machine's own name is unknown. Say with --advertise how others reach it.", e);
        }
    }

    private int bind(EventLoopGroup loops, InetSocketAddress address, Consumer<ChannelPipeline> protocol) {
        ChannelFuture bound = new ServerBootstrap()
                .group(loops)
                .channel(Sockets.serverType())
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .childOption(
                        ChannelOption.RECVBUF_ALLOCATOR, new AdaptiveRecvByteBufAllocator(8 << 10, 16 << 10, 1 << 20))
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        // The two listeners are in the group too.
                        if (channels.size() >= MAX_CONNECTIONS + 2) {
                            log.warn("A connection is refused: the gateway has {} already.", MAX_CONNECTIONS);
                            channel.close();
                        } else {
                            channels.add(channel);
                            protocol.accept(channel.pipeline());
                        }
                    }
                })
                .bind(address)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new PlaitException("The gateway cannot listen on " + address.getHostString() + ":" + address.getPort()
                    + " (" + bound.cause().getMessage() + "). Choose another address.");
        }
        channels.add(bound.channel());
        return ((InetSocketAddress) bound.channel().localAddress()).getPort();
    }

    private void reconcileSoon() {
        if (reconcileDue.compareAndSet(false, true)) {
            threads.control.execute(() -> {
                reconcileDue.set(false);
                tryToReconcile();
            });
        }
    }

    private void tryToReconcile() {
        try {
            if (host.pause(0)) {
                reconcile();
            }
        } catch (PlaitException e) {
            log.warn("The gateway could not consult the catalogue. {}", e.getMessage());
        } catch (RuntimeException e) {
            log.error("The gateway could not follow the catalogue.", e);
        }
    }

    /** Connections come first, since a change is acknowledged only once they obey it. */
    private void reconcile() {
        host.announce(nbdAddress, nativeAddress, certificate);
        Catalog.Listing listing = catalog.list();
        switchboard.review(listing);
        host.reconcile(listing);
    }

    private void tick() {
        tryToReconcile();
        // Space that is about to be used again is not worth giving back.
        long until = System.nanoTime() + RELEASE_NANOS;
        boolean idle = pool.freeExtents() == lastFreeExtents;
        while (idle && System.nanoTime() < until) {
            idle = pool.releaseOne();
        }
        lastFreeExtents = pool.freeExtents();
    }

    public int ceiling() {
        return ceiling.perSecond;
    }

    /** The data is committed first, since the store may be out of reach. */
    private void stopHost() {
        host.beginStop();
        lostWrites = !host.closeAll();
        threads.control.shutdown();
        try {
            if (threads.control.awaitTermination(5, TimeUnit.SECONDS) && host.closeAll()) {
                CompletableFuture.runAsync(host::resign, threads.waiters).get(5, TimeUnit.SECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException e) {
            log.warn("The store was not told that the gateway has stopped: {}", e.toString());
        }
    }

    public synchronized void close() {
        lostWrites = false;
        takeApart();
        if (lostWrites) {
            throw new PlaitException(
                    "The gateway has stopped, but could not commit all writes that had not been flushed. See its log, and check those volumes as after a power cut.");
        }
    }

    private void takeApart() {
        while (!undo.isEmpty()) {
            undo.pop().run();
        }
    }
}
