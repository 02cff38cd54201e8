# shellcheck shell=bash
# Sourced by bin/test: a throwaway PostgreSQL server, which listens only on a socket in a private folder.

need_postgres() {
    [[ -n $(postgres_programs) ]] || need_packages initdb:postgresql
}

# Sets postgres_url.
start_postgres() {
    postgres_folder=$(mktemp -d /tmp/muster-postgres.XXXXXX)
    ((EUID != 0)) || chown nobody "$postgres_folder"
    postgres_run initdb --pgdata data --username muster --auth trust --encoding UTF8 --no-locale --no-sync > /dev/null
    postgres_run pg_ctl start --pgdata data --log log --silent \
        --options "-c listen_addresses= -c unix_socket_directories=$postgres_folder -c fsync=off -c max_connections=500"
    # shellcheck disable=SC2034 # It is for the caller.
    postgres_url="postgres://muster@${postgres_folder//\//%2F}/postgres"
}

stop_postgres() {
    [[ -n ${postgres_folder-} ]] || return 0
    postgres_run pg_ctl stop --pgdata data --mode immediate --silent || true
    rm -rf "$postgres_folder"
}

# Debian keeps them off the PATH.
postgres_programs() {
    local initdb
    initdb=$(command -v initdb || compgen -G '/usr/lib/postgresql/*/bin/initdb' | sort -V | tail -n 1) || true
    echo "${initdb%/*}"
}

# PostgreSQL refuses to run as root.
postgres_run() {
    local as_user=()
    ((EUID != 0)) || as_user=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups)
    (cd "$postgres_folder" && "${as_user[@]}" "$(postgres_programs)/$1" "${@:2}")
}
