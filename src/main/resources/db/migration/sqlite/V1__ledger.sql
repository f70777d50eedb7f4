-- The embedded ledger. It has the columns of the MySQL one. Times are ISO text in UTC.

CREATE TABLE job_run (
  seq              INTEGER PRIMARY KEY AUTOINCREMENT,
  id               TEXT NOT NULL UNIQUE,
  table_name       TEXT NOT NULL,
  kind             TEXT NOT NULL,
  run_date         TEXT,
  run_from         TEXT,
  first_date       TEXT,
  last_date        TEXT,
  dry_run          INTEGER NOT NULL,
  status           TEXT NOT NULL,
  phase            TEXT,
  rows_so_far      INTEGER,
  rows_read        INTEGER,
  rows_inserted    INTEGER,
  rows_updated     INTEGER,
  rows_deleted     INTEGER,
  rows_unchanged   INTEGER,
  rows_superseded  INTEGER,
  effect_inserted  INTEGER,
  effect_updated   INTEGER,
  effect_deleted   INTEGER,
  warnings         TEXT NOT NULL,
  sample           TEXT,
  error_code       TEXT,
  error_detail     TEXT,
  requested_by     TEXT NOT NULL,
  owner            TEXT NOT NULL,
  cancel_requested INTEGER NOT NULL DEFAULT 0,
  queued_at        TEXT NOT NULL,
  started_at       TEXT,
  finished_at      TEXT
);

CREATE INDEX job_run_by_table ON job_run (table_name, seq DESC);
CREATE INDEX job_run_by_date ON job_run (table_name, last_date);
CREATE INDEX job_run_by_status ON job_run (status, seq DESC);

CREATE TABLE service_instance (
  id      TEXT PRIMARY KEY,
  seen_at TEXT
);

CREATE TABLE table_lease (
  table_name TEXT PRIMARY KEY,
  holder     TEXT NOT NULL
);
