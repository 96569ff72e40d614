-- What a report is made from, added up as the world runs, so that a report never reads the ledger itself.

-- Written by each save: the villager-ticks in up to 500 ticks of one run.
CREATE TABLE stretch (
    run       int    NOT NULL REFERENCES run,
    from_tick bigint NOT NULL,
    to_tick   bigint NOT NULL,
    pace      real,
    seconds   real   NOT NULL,
    lived     int    NOT NULL,
    on_plan   int    NOT NULL,
    active    int    NOT NULL,

    PRIMARY KEY (run, from_tick)
);

-- Written by each save: a whole run's ticks by villager, and its steps by verb.
CREATE TABLE tally (
    run   int  PRIMARY KEY REFERENCES run,
    lived json NOT NULL,
    due   json NOT NULL
);

-- The rest are kept by triggers, in the transaction that appends what they count. A key cannot hold NULL, so it has ''.
-- A trigger's plan is made once, while the tables are small, so each is told to go by key.

CREATE TABLE call_sum (
    run       int         NOT NULL,
    -- The start of the 500 ticks in which the request was made.
    from_tick bigint      NOT NULL,
    worker    text        NOT NULL,
    kind      text        NOT NULL,
    failure   text        NOT NULL,
    calls     int         NOT NULL,
    busy_ms   float8      NOT NULL,
    load_ms   float8      NOT NULL,
    embed_ms  float8      NOT NULL,
    prompt_ms float8      NOT NULL,
    output_ms float8      NOT NULL,
    began     timestamptz NOT NULL,
    ended     timestamptz NOT NULL,

    PRIMARY KEY (run, from_tick, worker, kind, failure)
);

CREATE FUNCTION sum_calls() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    INSERT INTO call_sum AS had
    SELECT r.run, (r.tick - 1) / 500 * 500, worker, r.kind, coalesce(failure, ''), count(*),
           sum(busy_ms::float8), sum(load_ms::float8), sum(embed_ms::float8), sum(prompt_ms::float8), sum(output_ms::float8),
           min(started_at), max(started_at + busy_ms * interval '1 ms')
      FROM added, LATERAL (SELECT run, tick, kind FROM request WHERE id = added.request LIMIT 1) r
     GROUP BY 1, 2, 3, 4, 5
        ON CONFLICT (run, from_tick, worker, kind, failure) DO UPDATE
       SET calls = had.calls + excluded.calls, busy_ms = had.busy_ms + excluded.busy_ms,
           load_ms = had.load_ms + excluded.load_ms, embed_ms = had.embed_ms + excluded.embed_ms,
           prompt_ms = had.prompt_ms + excluded.prompt_ms, output_ms = had.output_ms + excluded.output_ms,
           began = least(had.began, excluded.began), ended = greatest(had.ended, excluded.ended);
    RETURN NULL;
END $$;
CREATE TRIGGER summed AFTER INSERT ON call REFERENCING NEW TABLE AS added EXECUTE FUNCTION sum_calls();

CREATE TABLE verdict_count (
    run      int  NOT NULL,
    villager text NOT NULL,
    kind     text NOT NULL,
    failed   text NOT NULL,
    rows     int  NOT NULL,

    PRIMARY KEY (run, villager, kind, failed)
);

CREATE FUNCTION count_verdicts() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    INSERT INTO verdict_count AS had
    SELECT during.id, villager, kind, coalesce(failed, ''), count(*)
      FROM added, LATERAL (SELECT id FROM run WHERE from_tick < added.tick ORDER BY id DESC LIMIT 1) during
     GROUP BY 1, 2, 3, 4
        ON CONFLICT (run, villager, kind, failed) DO UPDATE SET rows = had.rows + excluded.rows;
    RETURN NULL;
END $$;
CREATE TRIGGER counted AFTER INSERT ON proposal REFERENCING NEW TABLE AS added EXECUTE FUNCTION count_verdicts();

-- How many adopted plans had each age, and each gap since their villager's last in that run. A median needs no more.
CREATE TABLE wait_count (
    run      int    NOT NULL,
    wait     text   NOT NULL CHECK (wait IN ('age', 'gap')),
    villager text   NOT NULL,
    ticks    bigint NOT NULL,
    plans    int    NOT NULL,

    PRIMARY KEY (run, wait, villager, ticks)
);

CREATE FUNCTION count_waits() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    INSERT INTO wait_count AS had
    SELECT own.run, wait, own.villager, ticks, count(*)
      FROM added,
           LATERAL (SELECT run, villager, tick, (SELECT proposal FROM answer WHERE request = added.request) AS proposal
                      FROM request WHERE id = added.request AND kind = 'plan' LIMIT 1) own
           LEFT JOIN LATERAL (
               SELECT adopted.* FROM proposal p, LATERAL (
                   SELECT r.run, d.tick FROM answer a JOIN adoption d USING (request) JOIN request r ON r.id = a.request
                    WHERE a.proposal = p.id LIMIT 1) adopted
                WHERE p.villager = own.villager AND p.kind = 'plan' AND p.verdict = 'accepted' AND p.id < own.proposal
                ORDER BY p.id DESC LIMIT 1) last ON last.run = own.run,
           LATERAL (VALUES ('age', added.tick - own.tick), ('gap', added.tick - last.tick)) AS waited (wait, ticks)
     WHERE ticks IS NOT NULL
     GROUP BY 1, 2, 3, 4
        ON CONFLICT (run, wait, villager, ticks) DO UPDATE SET plans = had.plans + excluded.plans;
    RETURN NULL;
END $$;
CREATE TRIGGER counted AFTER INSERT ON adoption REFERENCING NEW TABLE AS added EXECUTE FUNCTION count_waits();
