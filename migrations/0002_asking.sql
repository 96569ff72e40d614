-- The saved world, and everything on the way from a request to an adopted row.
-- Columns are json, not jsonb, where key order or a NUL must survive.

CREATE TABLE run (
    id           int         GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    started_at   timestamptz NOT NULL DEFAULT now(),
    from_tick    bigint      NOT NULL,
    release      text        NOT NULL,
    rules        int         NOT NULL,
    profile      text        NOT NULL,
    thinking     json        NOT NULL,
    model        text,
    embed_model  text,
    embed_digest text,
    disk_bytes   bigint      NOT NULL
);

CREATE TABLE world (
    one          boolean PRIMARY KEY DEFAULT true CHECK (one),
    key          text    NOT NULL,
    founding     json    NOT NULL,
    -- Where the last run kept its queue.
    queue        text    NOT NULL CHECK (queue IN ('Postgres', 'Redis')),
    -- A save names its run and its number, so that it lands once and only while that run has the world.
    run          int     REFERENCES run,
    saves        bigint  NOT NULL DEFAULT 0,
    tick         bigint  NOT NULL DEFAULT 0,
    cast_changes int     NOT NULL DEFAULT 0,
    state        text,
    state_sha256 text,
    asking       json
);

CREATE TABLE checkpoint (
    tick         bigint PRIMARY KEY,
    state_sha256 text   NOT NULL
);

CREATE TABLE request (
    id       bigint PRIMARY KEY,
    run      int    NOT NULL REFERENCES run,
    kind     text   NOT NULL,
    tick     bigint NOT NULL,
    villager text   REFERENCES villager (name),
    topic    json,
    view     json,

    CONSTRAINT only_an_embed_is_for_nobody CHECK ((kind = 'embed') = (villager IS NULL))
);
CREATE INDEX request_by_tick ON request (tick);

-- Requests whose end the world has not yet taken in: the queue is rebuilt from the open ones.
CREATE TABLE pending (
    request  bigint      PRIMARY KEY REFERENCES request,
    state    text        NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'done', 'failed', 'lapsed')),
    asked_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE call (
    id         bigint      GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    request    bigint      NOT NULL REFERENCES request,
    worker     text        NOT NULL,
    started_at timestamptz NOT NULL,
    busy_ms    real        NOT NULL,
    load_ms    real        NOT NULL,
    embed_ms   real        NOT NULL,
    prompt_ms  real        NOT NULL,
    output_ms  real        NOT NULL,
    prompt     text,
    recall     json,
    -- JSON strings, which hold every answer exactly.
    answer     json,
    thinking   json,
    stop       text,
    failure    text,
    message    text
);
CREATE INDEX call_by_request ON call (request);
CREATE INDEX call_failed ON call (request) WHERE failure IS NOT NULL;

-- The key makes it exactly one row a request, however often its job is delivered.
CREATE TABLE answer (
    request  bigint PRIMARY KEY REFERENCES request,
    proposal bigint NOT NULL UNIQUE REFERENCES proposal,
    call     bigint NOT NULL REFERENCES call
);

CREATE TABLE adoption (
    request bigint PRIMARY KEY REFERENCES answer,
    tick    bigint NOT NULL
);
CREATE INDEX adoption_by_tick ON adoption (tick);

-- Ties a row of kind 'step' to the plan or line that it ended.
CREATE TABLE step_refusal (
    request  bigint PRIMARY KEY REFERENCES adoption,
    proposal bigint NOT NULL UNIQUE REFERENCES proposal,
    step     int    NOT NULL
);

-- Every memory up to this id has a vector under this digest.
CREATE TABLE embedded (
    digest text   PRIMARY KEY,
    memory bigint NOT NULL
);

CREATE TABLE worker (
    name    text        PRIMARY KEY,
    seen_at timestamptz NOT NULL,
    stopped boolean     NOT NULL,
    status  json        NOT NULL
);

SELECT make_append_only(name)
  FROM unnest(ARRAY['checkpoint', 'request', 'call', 'answer', 'adoption', 'step_refusal']::regclass[]) AS name;
