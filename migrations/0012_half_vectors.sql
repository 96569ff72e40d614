-- A new vector is stored in half precision. Those in `v` stay as they are, so that no old ranking changes.
ALTER TABLE text_vector ADD COLUMN half halfvec, ALTER COLUMN v DROP NOT NULL;

CREATE OR REPLACE VIEW memory_vector AS
SELECT m.id AS memory, t.digest, t.model, coalesce(t.v, t.half::vector) AS v
  FROM memory m JOIN text_vector t ON t.purpose = 'memory' AND t.text = m.text;
