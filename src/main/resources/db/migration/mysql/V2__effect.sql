ALTER TABLE job_run ADD (
  rows_superseded BIGINT,
  effect_inserted BIGINT,
  effect_updated  BIGINT,
  effect_deleted  BIGINT
);
