package io.zipper.contract;

/**
 * All that every warehouse must do. A warehouse's test class implements this, and adds what is its
 * own.
 */
public interface WarehouseContract
    extends BatchContract,
        RepairContract,
        SchemaContract,
        PullContract,
        NightlyPullContract,
        EventOrderContract,
        SpellingContract,
        EventContract,
        GroupCommitContract,
        QueryContract,
        MaintenanceContract {}
