-- Save slots, and the histories that loading one or starting a new game begins.

-- Ids only ever grow, whichever history is played. So a history owns one range of each kind of id, and the large tables
-- need no column for it. A tick alone no longer names a moment: two histories may both have it.
CREATE TABLE history (
    id             int         PRIMARY KEY,
    started_at     timestamptz NOT NULL DEFAULT now(),
    -- The history that it branches from, and the name of the slot that was loaded. A new game has neither.
    parent         int         REFERENCES history,
    slot           text,
    from_tick      bigint      NOT NULL DEFAULT 0,
    -- The tick at which it was left for the next.
    left_at        bigint,
    -- The last ids that it takes over from its parent.
    parent_memory  bigint,
    parent_request bigint,
    parent_row     bigint,
    -- Its own ids are above these.
    after_memory   bigint      NOT NULL DEFAULT 0,
    after_request  bigint      NOT NULL DEFAULT 0,
    after_row      bigint      NOT NULL DEFAULT 0,
    -- The boundary numbers memories as if nothing had been abandoned, so that they replay. A stored id is this much more.
    memory_shift   bigint      NOT NULL DEFAULT 0
);
INSERT INTO history (id) VALUES (1);

-- Only the newest history is ever played.
CREATE VIEW playing AS SELECT * FROM history ORDER BY id DESC LIMIT 1;

-- All of a history's own ticks and ids. Each range leaves out its lower end. Those of the one being played have no end.
CREATE VIEW history_span AS
SELECT h.id AS history, h.from_tick, coalesce(h.left_at, endless) AS to_tick,
       h.after_memory, coalesce(next.after_memory, endless) AS last_memory,
       h.after_request, coalesce(next.after_request, endless) AS last_request,
       h.after_row, coalesce(next.after_row, endless) AS last_row
  FROM history h LEFT JOIN history next ON next.id = h.id + 1, (VALUES (9007199254740991)) AS bound (endless);

-- A history's past: its own span, and then each ancestor's up to the slot that was loaded from it.
CREATE FUNCTION lineage(int) RETURNS SETOF history_span LANGUAGE sql STABLE ROWS 10 SET enable_seqscan = off AS $$
    WITH RECURSIVE line AS (
        SELECT * FROM history_span WHERE history = $1
        UNION ALL
        SELECT earlier.* FROM line, LATERAL (
            SELECT p.id, p.from_tick, c.from_tick, p.after_memory, c.parent_memory, p.after_request, c.parent_request,
                   p.after_row, c.parent_row
              FROM history c JOIN history p ON p.id = c.parent WHERE c.id = line.history LIMIT 1) earlier)
    SELECT * FROM line ORDER BY history DESC
$$;

-- Rows from before this migration are of the first history.
ALTER TABLE run ADD COLUMN history int NOT NULL DEFAULT 1 REFERENCES history;
ALTER TABLE checkpoint ADD COLUMN history int NOT NULL DEFAULT 1,
                       DROP CONSTRAINT checkpoint_pkey, ADD PRIMARY KEY (history, tick);
-- A plan that a slot holds goes on in each history that loads it, and may be refused in each.
ALTER TABLE step_refusal ADD COLUMN history int NOT NULL DEFAULT 1,
                         DROP CONSTRAINT step_refusal_pkey, ADD PRIMARY KEY (request, history);

CREATE TABLE slot (
    name         text        PRIMARY KEY,
    saved_at     timestamptz NOT NULL DEFAULT now(),
    history      int         NOT NULL REFERENCES history,
    tick         bigint      NOT NULL,
    state        text        NOT NULL,
    state_sha256 text        NOT NULL,
    scheduler    json        NOT NULL,
    -- The outside acts that were waiting for the next boundary.
    acts         json        NOT NULL,
    -- The ledger's newest row as it was saved.
    last_row     bigint      NOT NULL
);

-- The world's state is the column `state`, followed by these parts. A save writes only the parts that have changed.
CREATE TABLE state_part (
    key  text PRIMARY KEY,
    text text NOT NULL
);
ALTER TABLE world ADD COLUMN state_parts text[] NOT NULL DEFAULT '{}';

-- The run that a ledger row, given by its id and tick, is counted under. An answer that comes after its history was left
-- is still counted under that history.
CREATE FUNCTION run_of_row(bigint, bigint) RETURNS TABLE (run int) LANGUAGE sql STABLE AS $$
    SELECT id FROM run WHERE from_tick < $2 AND history = coalesce(
        (SELECT history FROM answer a JOIN request r ON r.id = a.request JOIN run asked ON asked.id = r.run
          WHERE a.proposal = $1),
        (SELECT history FROM step_refusal WHERE proposal = $1),
        (SELECT id FROM playing))
     ORDER BY id DESC LIMIT 1
$$;

CREATE OR REPLACE FUNCTION count_verdicts() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    INSERT INTO verdict_count AS had
    SELECT run, villager, kind, coalesce(failed, ''), count(*) FROM added, run_of_row(id, tick)
     GROUP BY 1, 2, 3, 4
        ON CONFLICT (run, villager, kind, failed) DO UPDATE SET rows = had.rows + excluded.rows;
    RETURN NULL;
END $$;
