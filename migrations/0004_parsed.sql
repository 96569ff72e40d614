-- A worker parses each answer once, and everything after it reads the result.

-- {"steps": [...], "reasons": [...]} for a plan, {"words": ...} for a line and {"statements": [...]} for a reflection.
-- JSON null if the answer did not parse. SQL NULL in a row from before this migration, which is parsed when it is read.
ALTER TABLE answer ADD COLUMN parsed jsonb;

-- Each step of each plan that parsed, whether it was accepted or refused.
CREATE VIEW plan_step AS
SELECT a.proposal, s.position::int AS step, s.value ->> 'verb' AS verb, s.value -> 'args' AS args
  FROM answer a, jsonb_array_elements(a.parsed -> 'steps') WITH ORDINALITY AS s (value, position);

-- The tick at which a character first appeared, so that an answer is read with the cast that it was asked with.
ALTER TABLE villager ADD COLUMN joined bigint NOT NULL DEFAULT 0;
