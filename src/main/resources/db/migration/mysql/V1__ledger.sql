-- One script for MySQL and for H2 in its MySQL mode, which reads
-- MySQL's table options as comments. Times are in UTC.

CREATE TABLE job_run (
  seq              BIGINT AUTO_INCREMENT PRIMARY KEY,
  id               VARCHAR(36)  NOT NULL UNIQUE,
  table_name       VARCHAR(80)  NOT NULL,
  kind             VARCHAR(16)  NOT NULL,
  -- The dates as callers see them, and as they are stored.
  run_date         VARCHAR(32),
  run_from         VARCHAR(32),
  first_date       DATETIME,
  last_date        DATETIME,
  dry_run          BOOLEAN      NOT NULL,
  status           VARCHAR(16)  NOT NULL,
  phase            VARCHAR(16),
  rows_so_far      BIGINT,
  rows_read        BIGINT,
  rows_inserted    BIGINT,
  rows_updated     BIGINT,
  rows_deleted     BIGINT,
  rows_unchanged   BIGINT,
  warnings         MEDIUMTEXT   NOT NULL,
  sample           MEDIUMTEXT,
  error_code       VARCHAR(40),
  error_detail     VARCHAR(8000),
  requested_by     VARCHAR(200) NOT NULL,
  owner            VARCHAR(64)  NOT NULL,
  cancel_requested BOOLEAN      DEFAULT FALSE NOT NULL,
  queued_at        DATETIME(3)  NOT NULL,
  started_at       DATETIME(3),
  finished_at      DATETIME(3)
) /*! DEFAULT CHARACTER SET utf8mb4 */;

CREATE INDEX job_run_by_table ON job_run (table_name, seq DESC);
CREATE INDEX job_run_by_date ON job_run (table_name, last_date);
CREATE INDEX job_run_by_status ON job_run (status, seq DESC);

CREATE TABLE service_instance (
  id      VARCHAR(64) PRIMARY KEY,
  seen_at TIMESTAMP NULL
);

CREATE TABLE table_lease (
  table_name VARCHAR(80) PRIMARY KEY,
  holder     VARCHAR(64) NOT NULL
);
