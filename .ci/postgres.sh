# shellcheck shell=bash
# Starts a throwaway PostgreSQL on loopback, for the tests that do not crash it to share.
pg_bin=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
pg_dir=$(mktemp -d /tmp/cortex-postgres.XXXXXX)
pg_port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
pg_password=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "$pg_password" >"$pg_dir/password"
chown -R nobody "$pg_dir"

# PostgreSQL refuses to run as root.
pg_run="env -C $pg_dir runuser -u nobody -- $pg_bin"
$pg_run/initdb --pgdata=data --no-sync --no-locale --encoding=UTF8 --username=cortex --auth=scram-sha-256 --pwfile=password >/dev/null
$pg_run/pg_ctl start --pgdata=data --wait --log=log --silent \
	-o "-c port=$pg_port -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c max_connections=200"
trap '$pg_run/pg_ctl stop --pgdata=data --mode=immediate --silent; rm -rf "$pg_dir"' EXIT

export CORTEX_TEST_POSTGRES="postgres://cortex:$pg_password@127.0.0.1:$pg_port/postgres?sslmode=disable"
