-- What each memory says. Whether a statement still holds is never stored: it
-- follows from the later rows of its topic, so no order of arrival, edit or
-- deletion can leave it stale.
CREATE TABLE statements (
	row INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
	position INTEGER NOT NULL,
	time INTEGER NOT NULL,
	namespace TEXT NOT NULL,
	topic TEXT NOT NULL, -- statements that can end one another share it
	value TEXT NOT NULL, -- what tells rivals apart within the topic
	effect INTEGER NOT NULL,
	shelf INTEGER NOT NULL, -- where context lists it; 0 for an event, which it does not
	confidence REAL NOT NULL,
	subject TEXT NOT NULL,
	predicate TEXT NOT NULL,
	object TEXT NOT NULL,
	PRIMARY KEY (row, position)
) WITHOUT ROWID;
CREATE INDEX statements_by_topic ON statements (topic, namespace, time);
CREATE INDEX statements_by_shelf ON statements (shelf, time) WHERE shelf > 0;
CREATE INDEX statements_by_namespace ON statements (namespace, shelf, time) WHERE shelf > 0;

-- Facts that extraction must not state again, as keyed hashes. The key is kept
-- with them so that they still apply in an archive restored from a backup.
CREATE TABLE retractions (key BLOB NOT NULL, digest BLOB NOT NULL, PRIMARY KEY (key, digest)) WITHOUT ROWID;

CREATE TABLE beliefs (
	belief INTEGER PRIMARY KEY,
	key TEXT NOT NULL,
	namespace TEXT NOT NULL,
	probability REAL NOT NULL,
	updated INTEGER NOT NULL,
	UNIQUE (key, namespace)
);
CREATE INDEX beliefs_by_certainty ON beliefs (abs(probability - 0.5));

CREATE TABLE observations (
	belief INTEGER NOT NULL REFERENCES beliefs ON DELETE CASCADE,
	time INTEGER NOT NULL,
	supports INTEGER NOT NULL,
	strength REAL NOT NULL,
	prior REAL NOT NULL,
	posterior REAL NOT NULL,
	PRIMARY KEY (belief, time, prior)
) WITHOUT ROWID;

-- A person is the identities that share an id. Each is known in one namespace,
-- so that a confined caller learns no name or address from another.
CREATE TABLE identities (
	address TEXT NOT NULL, -- the same for every spelling of one address
	namespace TEXT NOT NULL,
	channel TEXT NOT NULL,
	user_id TEXT NOT NULL,
	person TEXT NOT NULL,
	name TEXT NOT NULL, -- '' if only memories have mentioned the address
	added INTEGER NOT NULL,
	PRIMARY KEY (address, namespace, channel)
) WITHOUT ROWID;
CREATE INDEX identities_by_person ON identities (person);

-- What an import knew of a person beyond their identities, as a JSON object.
CREATE TABLE profiles (person TEXT PRIMARY KEY, profile TEXT NOT NULL) WITHOUT ROWID;

CREATE TRIGGER last_word_forgotten AFTER DELETE ON memories WHEN old.person != '' BEGIN
	DELETE FROM identities WHERE person = old.person AND namespace = old.namespace AND channel = old.channel AND name = ''
		AND NOT EXISTS (SELECT 1 FROM memories m INDEXED BY memories_by_person
			WHERE m.person != '' AND m.person = old.person AND m.namespace = old.namespace AND m.channel = old.channel);
END;

-- When a memory was last recalled or said again, and how often it was said again.
CREATE TABLE uses (
	row INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
	time INTEGER NOT NULL,
	repeats INTEGER NOT NULL
);

CREATE INDEX memories_of_routine ON memories (time) WHERE tier = 'procedural';

-- A summary holds no text. It is read from its weightiest sources as they are
-- now, so it follows their edits and cannot outlive them.
CREATE TABLE summaries (summary INTEGER PRIMARY KEY, namespace TEXT NOT NULL, time INTEGER NOT NULL);
CREATE INDEX summaries_by_time ON summaries (time);

CREATE TABLE extracts (
	row INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
	summary INTEGER NOT NULL,
	weight REAL NOT NULL
);
CREATE INDEX extracts_by_summary ON extracts (summary, weight);

CREATE TRIGGER last_extract_removed AFTER DELETE ON extracts BEGIN
	DELETE FROM summaries WHERE summary = old.summary AND NOT EXISTS (SELECT 1 FROM extracts WHERE summary = old.summary);
END;
