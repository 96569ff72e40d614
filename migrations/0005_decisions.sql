-- For a plan that was chosen: each intention's sentence, how many options there were, and the likeliest of them.
ALTER TABLE call ADD COLUMN decisions json;
