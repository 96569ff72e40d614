-- Many prompts begin with the same examples and persona. That start is stored once, and `call` becomes a view that puts
-- each prompt together again. An older prompt is all in `prompt_rest`.

CREATE TABLE prompt_start (
    -- The first 16 bytes of the text's sha256.
    key  bytea PRIMARY KEY,
    text text  NOT NULL
);

ALTER TABLE call RENAME TO stored_call;
ALTER TABLE stored_call RENAME COLUMN prompt TO prompt_rest;
ALTER TABLE stored_call ADD COLUMN prompt_start bytea;

CREATE VIEW call AS
SELECT id, request, worker, started_at, busy_ms, load_ms, embed_ms, prompt_ms, output_ms,
       coalesce((SELECT text FROM prompt_start WHERE key = c.prompt_start), '') || prompt_rest AS prompt,
       recall, answer, thinking, stop, failure, message, decisions
  FROM stored_call c;
