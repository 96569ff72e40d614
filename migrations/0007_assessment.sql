-- Each run's latest verdict on the model, as its page shows it. A run from before this migration has none.
CREATE TABLE assessment (
    run     int  PRIMARY KEY REFERENCES run,
    figures json NOT NULL
);
