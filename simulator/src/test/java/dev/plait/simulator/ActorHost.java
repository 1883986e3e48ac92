package dev.plait.simulator;

import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.local.LocalLink;
import dev.plait.protocol.internal.local.Standpoint;
import dev.plait.protocol.internal.message.Message.Invoke;
import dev.plait.protocol.internal.message.Message.Reply;
import dev.plait.protocol.internal.seam.Network;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.client.Call;
import dev.plait.runtime.internal.client.Target;
import dev.plait.runtime.internal.life.ObjectName;
import dev.plait.runtime.internal.remote.HostedClasses;
import dev.plait.runtime.internal.remote.ViewHost;
import dev.plait.server.internal.host.BuiltInClasses;
import dev.plait.server.internal.host.Growth;
import dev.plait.server.internal.host.Upkeep;
import dev.plait.server.internal.node.Node;
import dev.plait.server.internal.node.ObjectHost;
import java.util.List;
import java.util.function.Consumer;

/** A node's real views and upkeep, on actors instead of threads. */
final class ActorHost implements ObjectHost {
    private static final HostedClasses BUILT_IN = new BuiltInClasses();
    private static final HostedClasses CLASSES = (typeName, storedName) ->
            typeName.equals(Book.class.getName()) ? Book.class : BUILT_IN.find(typeName, storedName);

    private final World world;
    private final Host process;
    private final Growth growth = new Growth();
    private final BlockingLog log;
    private final ViewHost views;

    /** There is only one, since an actor must never wait for a lock that another holds. */
    private final Actor lane;

    private final Actor keeper;
    private boolean keeping;

    ActorHost(World world, Host process, Node node) {
        this.world = world;
        this.process = process;
        Network own = (endpoint, listener) -> LocalLink.connect(process, listener, node::acceptOwn);
        this.log = new BlockingLog(world, process, own, Target.embedded("own log"), node.hints());
        this.views = new ViewHost(log, CLASSES, world.objects.views(world, process, growth::isOwn, node.slices()));
        this.lane = new Actor(world, process);
        this.keeper = new Actor(world, process);
        world.statistics.add(views.statistics());
    }

    @Override
    public void invoke(Invoke request, Standpoint at, Consumer<Reply> reply) {
        Reply atOnce = views.answerAtOnce(request, at);
        if (atOnce != null) {
            world.count(Feat.READ_AT_ONCE);
            reply.accept(atOnce);
            return;
        }
        lane.execute(() -> {
            Reply answer = views.answer(request, at.address(), at.tail());
            process.execute(() -> reply.accept(answer));
        });
    }

    @Override
    public void onStored(List<Entry> entries) {
        growth.onStored(entries);
    }

    @Override
    public void onDuty(long shards) {
        growth.onDuty(shards);
        if (!keeping) {
            keeping = true;
            keeper.execute(this::keepUp);
        }
    }

    private void keepUp() {
        ObjectSettings settings = world.objects;
        Upkeep upkeep = new Upkeep(
                log,
                growth,
                this::inLane,
                ObjectSettings.clockOf(process),
                settings.window(),
                settings.checkpointBytes());
        while (true) {
            keeper.sleep(300 * Timeline.MILLISECOND);
            try {
                views.tidy();
                upkeep.pass();
            } catch (PlaitException e) {
                world.note("upkeep waits: " + e);
            }
        }
    }

    private void inLane(ObjectName name, boolean idle) {
        Call<Boolean> done = new Call<>(call -> {});
        lane.execute(() -> {
            try {
                views.keepUp(name, idle);
                done.complete(true);
            } catch (PlaitException e) {
                done.completeExceptionally(e);
            }
        });
        keeper.await(done);
        done.await();
    }
}
