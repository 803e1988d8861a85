-- Written for SQLite and PostgreSQL alike. Times are Unix seconds unless a
-- column says otherwise. A column marked "sealed" passes through the Sealer.

-- A tenant's row is its disclosure lock.
CREATE TABLE tenants (
  id             TEXT PRIMARY KEY,
  hash_key       BYTEA NOT NULL,                 -- sealed; keys the ids of items
  switched_off   BOOLEAN NOT NULL DEFAULT FALSE, -- the kill switch
  indexed        TEXT NOT NULL DEFAULT '',       -- what the index is complete for
  day            BIGINT NOT NULL DEFAULT 0,      -- the UTC day that the next three columns count
  requests       BIGINT NOT NULL DEFAULT 0,
  remembers      BIGINT NOT NULL DEFAULT 0,
  refused_off    BIGINT NOT NULL DEFAULT 0,
  over_budget    BIGINT NOT NULL DEFAULT 0,      -- the last day that the requests ran out
  audit_seq      BIGINT NOT NULL DEFAULT 0,      -- the newest audit record
  removals       BIGINT NOT NULL DEFAULT 0,      -- how often text has been deleted
  last_call      BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE items (
  tenant     TEXT NOT NULL REFERENCES tenants ON DELETE CASCADE,
  id         TEXT NOT NULL,
  text       BYTEA NOT NULL,  -- sealed
  created_at BIGINT NOT NULL,
  seq        BIGINT NOT NULL, -- orders the items of one second
  PRIMARY KEY (tenant, id)
);

-- The memories in the archive that an item was copied from.
CREATE TABLE originals (
  tenant TEXT NOT NULL,
  item   TEXT NOT NULL,
  memory TEXT NOT NULL,
  stale  BOOLEAN NOT NULL DEFAULT FALSE,
  PRIMARY KEY (tenant, item, memory),
  FOREIGN KEY (tenant, item) REFERENCES items ON DELETE CASCADE
);

-- The words and vectors of a whole export, packed so that a recall reads one row.
CREATE TABLE indexes (
  tenant  TEXT PRIMARY KEY REFERENCES tenants ON DELETE CASCADE,
  model   TEXT NOT NULL,
  words   BYTEA NOT NULL, -- sealed
  vectors BYTEA NOT NULL  -- sealed
);

-- The items disclosed on tenants.day. They stay when an item leaves the export.
CREATE TABLE disclosed (
  tenant TEXT NOT NULL REFERENCES tenants ON DELETE CASCADE,
  item   TEXT NOT NULL,
  PRIMARY KEY (tenant, item)
);

CREATE TABLE inbox (
  tenant TEXT NOT NULL REFERENCES tenants ON DELETE CASCADE,
  id     TEXT NOT NULL,
  seq    BIGINT NOT NULL, -- of its audit record
  at     BIGINT NOT NULL,
  text   BYTEA NOT NULL,  -- sealed
  PRIMARY KEY (tenant, id)
);

CREATE TABLE audit (
  tenant  TEXT NOT NULL REFERENCES tenants ON DELETE CASCADE,
  seq     BIGINT NOT NULL,
  at_ms   BIGINT NOT NULL,
  client  TEXT NOT NULL,
  tool    TEXT NOT NULL,
  items   TEXT NOT NULL, -- ids, separated by spaces
  bytes   BIGINT NOT NULL,
  outcome TEXT NOT NULL,
  PRIMARY KEY (tenant, seq)
);

CREATE TABLE rates (
  tenant    TEXT NOT NULL REFERENCES tenants ON DELETE CASCADE,
  name      TEXT NOT NULL,
  hits      BIGINT NOT NULL,
  resets_at BIGINT NOT NULL,
  PRIMARY KEY (tenant, name)
);

-- The OAuth state. Every secret is kept as its SHA-256 in hex.

CREATE TABLE clients (
  tenant      TEXT NOT NULL REFERENCES tenants ON DELETE CASCADE,
  id          TEXT NOT NULL,
  secret_hash TEXT NOT NULL, -- empty for a public client
  name        TEXT NOT NULL,
  redirects   TEXT NOT NULL, -- separated by spaces
  refreshes   BOOLEAN NOT NULL,
  created_at  BIGINT NOT NULL,
  PRIMARY KEY (tenant, id)
);

CREATE TABLE sign_ins (
  tenant         TEXT NOT NULL REFERENCES tenants ON DELETE CASCADE,
  id             TEXT NOT NULL, -- hash of the handle that the browser holds
  user_code_hash TEXT NOT NULL,
  code_hash      TEXT NOT NULL DEFAULT '',
  stage          TEXT NOT NULL,
  client         TEXT NOT NULL,
  client_name    TEXT NOT NULL,
  redirect       TEXT NOT NULL,
  state          BYTEA NOT NULL,
  challenge      TEXT NOT NULL,
  resource       TEXT NOT NULL,
  created_at     BIGINT NOT NULL,
  expires_at     BIGINT NOT NULL,
  PRIMARY KEY (tenant, id)
);

CREATE TABLE grants (
  tenant      TEXT NOT NULL REFERENCES tenants ON DELETE CASCADE,
  id          TEXT NOT NULL,
  client      TEXT NOT NULL,
  client_name TEXT NOT NULL,
  redirect    TEXT NOT NULL,
  resource    TEXT NOT NULL,
  generation  BIGINT NOT NULL DEFAULT 0, -- how many times tokens were issued
  created_at  BIGINT NOT NULL,
  renewed_at  BIGINT NOT NULL,
  expires_at  BIGINT NOT NULL,
  PRIMARY KEY (tenant, id)
);

-- Spent codes and refresh tokens stay, so that a replay is recognised.
CREATE TABLE tokens (
  tenant     TEXT NOT NULL,
  hash       TEXT NOT NULL,
  grant_id   TEXT NOT NULL,
  kind       TEXT NOT NULL,
  generation BIGINT NOT NULL,
  expires_at BIGINT NOT NULL,
  PRIMARY KEY (tenant, hash),
  FOREIGN KEY (tenant, grant_id) REFERENCES grants ON DELETE CASCADE
);
CREATE INDEX tokens_of_grant ON tokens (tenant, grant_id);

-- One row, in the store beside an archive only.
CREATE TABLE local_state (
  tenant           TEXT PRIMARY KEY REFERENCES tenants ON DELETE CASCADE,
  identity         TEXT NOT NULL,              -- what the archive knows this store by
  erased           BIGINT NOT NULL DEFAULT 0,  -- tenants.removals at the last erasure
  serving          TEXT NOT NULL DEFAULT ''    -- the last server's settings, as JSON
);
