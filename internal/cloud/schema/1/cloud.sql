-- What the hosted service adds to the disclosure store, for SQLite and
-- PostgreSQL alike. Times are Unix seconds.

-- One row, which tells the master key from any other.
CREATE TABLE cloud_master (
  id          BIGINT PRIMARY KEY CHECK (id = 1),
  fingerprint BYTEA
);

CREATE TABLE cloud_tenants (
  tenant          TEXT PRIMARY KEY REFERENCES tenants ON DELETE CASCADE,
  device_key      BYTEA NOT NULL,
  recovery_hash   BYTEA,
  link_hash       BYTEA NOT NULL UNIQUE,     -- SHA-256 of the id in the link
  link_expires_at BIGINT NOT NULL DEFAULT 0, -- 0 once the link is used
  export_version  BIGINT NOT NULL DEFAULT 0,
  device_seen_at  BIGINT NOT NULL
);
CREATE INDEX cloud_tenants_by_recovery ON cloud_tenants (recovery_hash);
CREATE INDEX cloud_tenants_by_age ON cloud_tenants (device_seen_at);

-- The last two tables outlive a tenant by minutes, so they hold only hashes
-- that do not lead back to one.

CREATE TABLE cloud_nonces (
  hash       BYTEA PRIMARY KEY,
  expires_at BIGINT NOT NULL
);

CREATE TABLE cloud_rates (
  hash       BYTEA PRIMARY KEY,
  hits       BIGINT NOT NULL,
  expires_at BIGINT NOT NULL
);
