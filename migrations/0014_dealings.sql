-- Who did what to whom: each step that named somebody, as it began, and each line, as it was spoken.
-- An adopted plan does not say this, since it may be interrupted or replaced before a step's turn comes.
CREATE TABLE dealing (
    history int    NOT NULL REFERENCES history,
    tick    bigint NOT NULL,
    request bigint NOT NULL REFERENCES adoption,
    -- Counted from 1. A line has neither a step nor a verb.
    step    int,
    verb    text,
    -- Ids, of which the second may be the visitor's.
    doer    bigint NOT NULL,
    other   bigint NOT NULL,

    PRIMARY KEY (history, tick, request, other)
);
SELECT make_append_only('dealing');
