-- More sums for the report, written by each save. A run from before this migration has counted none of them.

ALTER TABLE tally ADD COLUMN plans         bigint NOT NULL DEFAULT 0,
                  ADD COLUMN walks         bigint NOT NULL DEFAULT 0,
                  ADD COLUMN walks_arrived bigint NOT NULL DEFAULT 0;

-- How many adopted plans had each sequence of verbs and places. Nearly every plan may have its own, so the whole
-- world's sums are kept too, as run 0, and the commonest is found by the index.
CREATE TABLE sequence_count (
    run      int    NOT NULL,
    sequence text   NOT NULL,
    plans    bigint NOT NULL,

    PRIMARY KEY (run, sequence)
);
CREATE INDEX sequence_by_plans ON sequence_count (run, plans DESC, sequence);
