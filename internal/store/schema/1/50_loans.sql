-- The memories that have been copied into a disclosure store, and that store's
-- identity. A row outlives its memory until the copy is known to be gone.
CREATE TABLE loans (
	memory TEXT NOT NULL,
	store TEXT NOT NULL,
	PRIMARY KEY (memory, store)
) WITHOUT ROWID;
