-- The scheduler's state as a run in lockstep began. From this and the answers, a fork works out its state at any tick.
ALTER TABLE run ADD COLUMN scheduler json;
