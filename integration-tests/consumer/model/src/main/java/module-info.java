module shop {
    requires dev.plait.objects;
    requires dev.plait.runtime;
    requires dev.plait.txn;
    requires jdk.unsupported;

    exports shop;

    opens shop to
            dev.plait.runtime,
            dev.plait.txn;
}
