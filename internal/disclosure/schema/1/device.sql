-- A device's side of its cloud connection, in the store beside an archive only.

CREATE TABLE device_connection (
  tenant     TEXT PRIMARY KEY REFERENCES tenants ON DELETE CASCADE,
  origin     TEXT NOT NULL,
  rid        TEXT NOT NULL,
  seed       BYTEA NOT NULL,                 -- of the Ed25519 key
  version    BIGINT NOT NULL DEFAULT 0,      -- of the newest snapshot or confirmation
  delivered  BIGINT NOT NULL DEFAULT 0,      -- the newest version that the service acknowledged
  sent_items BIGINT NOT NULL DEFAULT 0,      -- the size of the newest snapshot
  failure    TEXT NOT NULL DEFAULT '',
  failed_ms  BIGINT NOT NULL DEFAULT 0,
  gone       BOOLEAN NOT NULL DEFAULT FALSE  -- the service last said that it has no such tenant
);

-- The items that the owner has confirmed for the cloud. However one leaves the
-- export, its row goes in the same commit, and that alone makes a push due.
CREATE TABLE device_items (
  tenant TEXT NOT NULL REFERENCES device_connection ON DELETE CASCADE,
  item   TEXT NOT NULL,
  PRIMARY KEY (tenant, item),
  FOREIGN KEY (tenant, item) REFERENCES items ON DELETE CASCADE
);

CREATE TABLE device_confirmations (
  tenant     TEXT NOT NULL REFERENCES tenants ON DELETE CASCADE,
  hash       TEXT NOT NULL, -- of the code together with what it confirms
  expires_at BIGINT NOT NULL,
  PRIMARY KEY (tenant, hash)
);
