-- Characters may share a name, or change it.

-- `name` is the key of rows that are never rewritten, so it stays as it was given: the name that the character joined with,
-- and its id after that if somebody else had it. This is what the game calls the character now.
ALTER TABLE villager ADD COLUMN known_as text;
UPDATE villager SET known_as = name;
ALTER TABLE villager ALTER COLUMN known_as SET NOT NULL;

-- Who a character was before a change of name or persona, so that an old request is asked again as it was.
CREATE TABLE former_villager (
    id       bigint NOT NULL REFERENCES villager (id),
    -- When the change came. Histories are played one after another, so these two are in order of time.
    history  int    NOT NULL REFERENCES history,
    until    bigint NOT NULL,
    known_as text   NOT NULL,
    persona  text   NOT NULL,

    PRIMARY KEY (id, history, until)
);
SELECT make_append_only('former_villager');

-- A run counts ticks by id, since it is the store that gives a character its `name`.
UPDATE tally SET lived = (
    SELECT coalesce(json_agg(json_build_array(v.id, counts -> 1, counts -> 2, counts -> 3)), '[]')
      FROM json_array_elements(lived) AS counts JOIN villager v ON v.name = counts ->> 0);
