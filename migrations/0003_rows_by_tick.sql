-- A run ends with its own figures, which must not wait on a scan of the whole ledger.
CREATE INDEX proposal_by_tick ON proposal (tick);
