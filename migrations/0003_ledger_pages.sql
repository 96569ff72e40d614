-- Every row is of one kind and has one outcome. With these, a page under any mix of filters is a few short walks,
-- even when each filter is common and the mix is rare.
CREATE INDEX proposal_by_outcome ON proposal (kind, coalesce(failed, ''), id);
CREATE INDEX proposal_by_villager_and_outcome ON proposal (villager, kind, coalesce(failed, ''), id);
