-- What people have done to the world from outside: planted a memory, talked to a character, or edited the cast.

-- Acts that no boundary has taken in yet. The save of the boundary that does moves them to the table below.
CREATE TABLE waiting_act (
    id  bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    act json   NOT NULL
);

CREATE TABLE outside_act (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    history int    NOT NULL REFERENCES history,
    tick    bigint NOT NULL,
    act     json   NOT NULL
);
SELECT make_append_only('outside_act');
