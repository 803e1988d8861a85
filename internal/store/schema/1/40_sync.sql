-- One row for each memory that is or ever was shared, here or by a peer. It
-- holds no text and is never deleted: once ended, it is the tombstone.
CREATE TABLE sync_shares (
	seq INTEGER PRIMARY KEY,
	id TEXT NOT NULL UNIQUE,
	epoch INTEGER NOT NULL DEFAULT 1, -- the latest act of sharing
	ended INTEGER NOT NULL DEFAULT 0,
	forgotten TEXT NOT NULL DEFAULT '', -- the epochs that a forget ended, between spaces
	held INTEGER NOT NULL DEFAULT 1, -- the epoch that this archive's copy belongs to, or 0
	declined INTEGER NOT NULL DEFAULT 0, -- the epoch during which a Private copy was forgotten here
	changed INTEGER NOT NULL DEFAULT 0, -- what awaits a stamp; share.go names the bits
	changed_at INTEGER NOT NULL DEFAULT 0,
	revision INTEGER NOT NULL DEFAULT 1,
	sent INTEGER NOT NULL DEFAULT 0, -- the revision that the folder has
	local_versions INTEGER NOT NULL DEFAULT 0, -- how many of its versions predate the epoch
	authors TEXT NOT NULL DEFAULT '',
	privacy TEXT NOT NULL DEFAULT '',
	scope TEXT NOT NULL DEFAULT '',
	set_by TEXT NOT NULL DEFAULT '',
	audience_stamp TEXT NOT NULL DEFAULT '',
	wording_stamp TEXT NOT NULL DEFAULT '',
	details_stamp TEXT NOT NULL DEFAULT ''
);
CREATE INDEX sync_queue ON sync_shares (seq) WHERE revision > sent;
CREATE INDEX sync_unstamped ON sync_shares (changed_at) WHERE changed != 0;

-- What this archive knows of each file in the sync folder, in JSON.
CREATE TABLE sync_files (path TEXT PRIMARY KEY, known TEXT NOT NULL);

CREATE TABLE default_privacy (namespace TEXT PRIMARY KEY, privacy TEXT NOT NULL, scope TEXT NOT NULL) WITHOUT ROWID;

-- These triggers queue a change in the transaction that makes it, whoever writes.

CREATE TRIGGER sync_added AFTER INSERT ON memories
WHEN new.privacy != 'private' BEGIN
	INSERT INTO sync_shares (id, changed, changed_at) VALUES (new.id, 15, unixepoch('subsec') * 1000000)
	ON CONFLICT DO UPDATE SET epoch = epoch + ended, held = epoch + ended, ended = 0, declined = 0, local_versions = 0,
		changed = excluded.changed, changed_at = excluded.changed_at, revision = revision + 1
	WHERE ended OR held != epoch;
END;

CREATE TRIGGER sync_promoted AFTER UPDATE OF privacy ON memories
WHEN new.privacy != 'private' AND old.privacy = 'private' BEGIN
	INSERT INTO sync_shares (id, changed, changed_at) VALUES (new.id, 31, unixepoch('subsec') * 1000000)
	ON CONFLICT DO UPDATE SET epoch = epoch + ended, held = epoch + ended, ended = 0, declined = 0,
		changed = excluded.changed, changed_at = excluded.changed_at, revision = revision + 1;
END;

CREATE TRIGGER sync_edited AFTER UPDATE ON memories
WHEN old.privacy != 'private' AND new.privacy != 'private' BEGIN
	UPDATE sync_shares SET changed = changed | parts, changed_at = unixepoch('subsec') * 1000000, revision = revision + 1
	FROM (SELECT ((old.text, old.kind, old.claim) != (new.text, new.kind, new.claim))
		+ 2 * ((old.time, old.speaker, old.conversation, old.channel, old.namespace, old.tags, old.salience, old.tier)
			!= (new.time, new.speaker, new.conversation, new.channel, new.namespace, new.tags, new.salience, new.tier))
		+ 4 * ((old.privacy, old.scope) != (new.privacy, new.scope)) AS parts)
	WHERE id = new.id AND parts != 0;
END;

CREATE TRIGGER sync_demoted AFTER UPDATE OF privacy ON memories
WHEN old.privacy != 'private' AND new.privacy = 'private' BEGIN
	UPDATE sync_shares SET ended = 1, changed = 32, revision = revision + 1, authors = '', privacy = '', scope = '', set_by = ''
	WHERE id = new.id;
END;

-- A demotion that no peer has heard of yet becomes a forget too.
CREATE TRIGGER sync_removed AFTER DELETE ON memories BEGIN
	UPDATE sync_shares SET ended = 1, forgotten = forgotten || ' ' || epoch, held = 0, changed = 0, revision = revision + 1,
		authors = '', privacy = '', scope = '', set_by = ''
	WHERE id = old.id AND (changed = 32 OR old.privacy != 'private');
	UPDATE sync_shares SET held = 0, declined = epoch WHERE id = old.id AND old.privacy = 'private';
END;
