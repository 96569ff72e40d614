-- Characters may share a name, or change it.

-- `name` is the key of rows that are never rewritten, so it stays as it was given: the name that the character joined with,
-- and its id after that if somebody else had it. This is what the game last called the character.
ALTER TABLE villager ADD COLUMN known_as text;
UPDATE villager SET known_as = name;
ALTER TABLE villager ALTER COLUMN known_as SET NOT NULL;

-- A character's name and persona from some tick on, as it joined or changed. The cast of a history is those who have a row
-- in its past. Another history may never have met them, or may have given their id to somebody else.
CREATE TABLE villager_version (
    id       bigint NOT NULL REFERENCES villager (id),
    history  int    NOT NULL REFERENCES history,
    since    bigint NOT NULL,
    known_as text   NOT NULL,
    persona  text   NOT NULL,

    PRIMARY KEY (id, history, since)
);
INSERT INTO villager_version SELECT id, 1, joined, name, persona FROM villager;
ALTER TABLE villager DROP COLUMN joined;

-- A run counts ticks by id, since it is the store that gives a character its `name`.
UPDATE tally SET lived = (
    SELECT coalesce(json_agg(json_build_array(v.id, counts -> 1, counts -> 2, counts -> 3)), '[]')
      FROM json_array_elements(lived) AS counts JOIN villager v ON v.name = counts ->> 0);
