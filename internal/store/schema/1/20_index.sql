-- The search index. All of it is derived from memories and vectors; package
-- index describes the blobs.

-- One row, once anything has been packed. The stamp changes with every packing.
CREATE TABLE index_directory (
	id INTEGER PRIMARY KEY CHECK (id = 1),
	stamp INTEGER NOT NULL,
	data BLOB NOT NULL
);

-- The key is (block << 16) | part.
CREATE TABLE index_parts (key INTEGER PRIMARY KEY, data BLOB NOT NULL);
