-- Times are microseconds since 1970 in UTC. An absent text field is ''.

CREATE TABLE settings (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;

-- The text comes last, so that reading the other columns never follows a long
-- text into its overflow pages.
CREATE TABLE memories (
	row INTEGER PRIMARY KEY AUTOINCREMENT,
	id TEXT NOT NULL UNIQUE,
	time INTEGER NOT NULL,
	dated INTEGER NOT NULL,
	speaker TEXT NOT NULL,
	conversation TEXT NOT NULL,
	channel TEXT NOT NULL,
	namespace TEXT NOT NULL,
	person TEXT NOT NULL,
	tags TEXT NOT NULL, -- a JSON array, or ''
	salience REAL NOT NULL,
	decay REAL NOT NULL DEFAULT 1,
	tier TEXT NOT NULL,
	privacy TEXT NOT NULL,
	scope TEXT NOT NULL,
	kind TEXT NOT NULL,
	created INTEGER NOT NULL,
	updated INTEGER NOT NULL,
	fingerprint INTEGER NOT NULL, -- a keyed hash that finds repeats
	claim TEXT NOT NULL, -- a JSON object, or ''
	text TEXT NOT NULL
);
CREATE INDEX memories_by_time ON memories (time);
CREATE INDEX memories_by_fingerprint ON memories (fingerprint);
CREATE INDEX memories_by_conversation ON memories (conversation) WHERE conversation != '';
CREATE INDEX memories_by_namespace ON memories (namespace, time) WHERE namespace != '';
CREATE INDEX memories_by_person ON memories (person, time) WHERE person != '';
CREATE INDEX memories_with_tags ON memories (time, tags, namespace) WHERE tags != '';

CREATE TABLE versions (
	row INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
	written INTEGER NOT NULL,
	replaced INTEGER NOT NULL,
	privacy TEXT NOT NULL,
	tags TEXT NOT NULL,
	text TEXT NOT NULL
);
CREATE INDEX versions_by_memory ON versions (row);

-- Ids that an import must not bring back.
CREATE TABLE forgotten (id TEXT PRIMARY KEY) WITHOUT ROWID;

-- A space holds the vectors of one model. Every memory up to the row `through`
-- has a vector in it.
CREATE TABLE spaces (
	space INTEGER PRIMARY KEY AUTOINCREMENT,
	model TEXT NOT NULL UNIQUE,
	dim INTEGER NOT NULL,
	vectors INTEGER NOT NULL DEFAULT 0,
	through INTEGER NOT NULL DEFAULT 0
);

-- The key is (space << 40) | row: one lookup by rowid finds a vector, and a
-- range reads a block of them.
CREATE TABLE vectors (
	key INTEGER PRIMARY KEY,
	space INTEGER AS (key >> 40),
	row INTEGER AS (key & 0xffffffffff),
	data BLOB NOT NULL
);

CREATE TABLE tallies (
	namespace TEXT NOT NULL,
	tier TEXT NOT NULL,
	memories INTEGER NOT NULL,
	PRIMARY KEY (namespace, tier)
) WITHOUT ROWID;

-- The change feed: the rows that the index has yet to pack.
CREATE TABLE changes (seq INTEGER PRIMARY KEY AUTOINCREMENT, row INTEGER NOT NULL);

CREATE TRIGGER memory_added AFTER INSERT ON memories BEGIN
	INSERT INTO changes (row) VALUES (new.row);
	INSERT INTO tallies VALUES (new.namespace, new.tier, 1) ON CONFLICT DO UPDATE SET memories = memories + 1;
END;

CREATE TRIGGER memory_changed AFTER UPDATE ON memories BEGIN
	INSERT INTO changes (row) VALUES (new.row);
END;

CREATE TRIGGER memory_moved AFTER UPDATE OF namespace, tier ON memories
WHEN old.namespace != new.namespace OR old.tier != new.tier BEGIN
	INSERT INTO tallies VALUES (new.namespace, new.tier, 1) ON CONFLICT DO UPDATE SET memories = memories + 1;
	UPDATE tallies SET memories = memories - 1 WHERE namespace = old.namespace AND tier = old.tier;
	DELETE FROM tallies WHERE namespace = old.namespace AND memories = 0;
END;

CREATE TRIGGER memory_reworded AFTER UPDATE OF text ON memories WHEN old.text != new.text BEGIN
	DELETE FROM vectors WHERE key IN (SELECT space << 40 | old.row FROM spaces);
	UPDATE spaces SET through = min(through, old.row - 1);
END;

CREATE TRIGGER memory_removed AFTER DELETE ON memories BEGIN
	DELETE FROM vectors WHERE key IN (SELECT space << 40 | old.row FROM spaces);
	INSERT INTO changes (row) VALUES (old.row);
	UPDATE tallies SET memories = memories - 1 WHERE namespace = old.namespace AND tier = old.tier;
	DELETE FROM tallies WHERE namespace = old.namespace AND memories = 0;
END;

CREATE TRIGGER vector_added AFTER INSERT ON vectors BEGIN
	INSERT INTO changes (row) VALUES (new.row);
	UPDATE spaces SET vectors = vectors + 1 WHERE space = new.space;
END;

CREATE TRIGGER vector_removed AFTER DELETE ON vectors BEGIN
	INSERT INTO changes (row) VALUES (old.row);
	UPDATE spaces SET vectors = vectors - 1 WHERE space = old.space;
END;
