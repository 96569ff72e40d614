-- What the villagers remember and what they have proposed. Nothing here is ever rewritten.

CREATE EXTENSION IF NOT EXISTS vector;

CREATE FUNCTION refuse_rewrite() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% is append-only: % is refused', TG_TABLE_NAME, TG_OP;
END $$;

CREATE FUNCTION make_append_only(name regclass) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON %s
                    FOR EACH STATEMENT EXECUTE FUNCTION refuse_rewrite()', name);
END $$;

CREATE TABLE villager (
    name    text   PRIMARY KEY,
    id      bigint NOT NULL UNIQUE,
    persona text   NOT NULL
);

-- The boundary numbers memories, so that their ids replay.
CREATE TABLE memory (
    id         bigint   PRIMARY KEY,
    villager   text     NOT NULL REFERENCES villager (name),
    tick       bigint   NOT NULL CHECK (tick >= 0),
    kind       text     NOT NULL CHECK (kind IN ('saw', 'did', 'heard', 'thought')),
    text       text     NOT NULL CHECK (text <> ''),
    weight     int      NOT NULL CHECK (weight BETWEEN 1 AND 10),
    about      bigint[] NOT NULL DEFAULT '{}',
    said_by    bigint,
    drawn_from bigint[],

    CONSTRAINT only_what_is_heard_has_a_speaker CHECK ((kind = 'heard') = (said_by IS NOT NULL)),
    CONSTRAINT only_a_thought_has_sources CHECK ((kind = 'thought') = (drawn_from IS NOT NULL))
);
CREATE INDEX memory_by_villager ON memory (villager, id);

-- One vector for each distinct text. The width belongs to the digest, so the column has none.
CREATE TABLE text_vector (
    digest  text   NOT NULL CHECK (digest ~ '^[0-9a-f]{64}$'),
    purpose text   NOT NULL CHECK (purpose IN ('memory', 'question')),
    text    text   NOT NULL,
    model   text   NOT NULL CHECK (model <> ''),
    v       vector NOT NULL,

    PRIMARY KEY (digest, purpose, text)
);

CREATE VIEW memory_vector AS
SELECT m.id AS memory, t.digest, t.model, t.v
  FROM memory m JOIN text_vector t ON t.purpose = 'memory' AND t.text = m.text;

CREATE TABLE proposal (
    id            bigint   GENERATED ALWAYS AS IDENTITY,
    villager      text     NOT NULL,
    tick          bigint   NOT NULL,
    kind          text     NOT NULL,
    model         text     NOT NULL,
    digest        text     NOT NULL,
    settings      jsonb    NOT NULL,
    prompt_sha256 text     NOT NULL,
    tokens_in     int      NOT NULL,
    tokens_out    int      NOT NULL,
    grounding     bigint[] NOT NULL DEFAULT '{}',
    answer        text     NOT NULL,
    verdict       text     NOT NULL,
    failed        text,
    reason        text,

    CONSTRAINT proposal_key PRIMARY KEY (id),
    CONSTRAINT proposal_of_a_villager FOREIGN KEY (villager) REFERENCES villager (name),
    CONSTRAINT proposal_on_a_real_tick CHECK (tick >= 0),
    CONSTRAINT proposal_is_of_a_kind CHECK (kind <> ''),
    CONSTRAINT proposal_names_its_model CHECK (model <> ''),
    CONSTRAINT proposal_is_pinned CHECK (digest ~ '^[0-9a-f]{64}$'),
    CONSTRAINT proposal_prompt_is_a_sha256 CHECK (prompt_sha256 ~ '^[0-9a-f]{64}$'),
    CONSTRAINT proposal_counts_its_tokens CHECK (tokens_in >= 0 AND tokens_out >= 0),
    CONSTRAINT proposal_is_accepted_or_refused CHECK (verdict IN ('accepted', 'refused')),
    CONSTRAINT only_a_refusal_names_a_check CHECK ((verdict = 'refused') = (failed IS NOT NULL)),
    CONSTRAINT only_a_refusal_has_a_reason CHECK ((verdict = 'refused') = (reason IS NOT NULL)),
    CONSTRAINT proposal_failed_one_of_six
        CHECK (failed IS NULL OR failed IN ('shape', 'verb', 'grounding', 'law', 'reach', 'freshness'))
);
CREATE INDEX proposal_by_villager ON proposal (villager, id);
CREATE INDEX proposal_current_plan ON proposal (villager, id) WHERE kind = 'plan' AND verdict = 'accepted';
-- These keep a filtered page quick when what it looks for is rare.
CREATE INDEX proposal_by_kind ON proposal (kind, id);
CREATE INDEX proposal_by_check ON proposal (failed, id) WHERE failed IS NOT NULL;
-- Every row is of one kind and has one outcome. With these, a page under any mix of filters is a few short walks,
-- even when each filter is common and the mix is rare.
CREATE INDEX proposal_by_outcome ON proposal (kind, coalesce(failed, ''), id);
CREATE INDEX proposal_by_villager_and_outcome ON proposal (villager, kind, coalesce(failed, ''), id);

SELECT make_append_only(name) FROM unnest(ARRAY['memory', 'proposal']::regclass[]) AS name;
