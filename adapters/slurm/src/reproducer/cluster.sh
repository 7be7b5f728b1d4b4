# shellcheck shell=sh
# The throwaway cluster of reproduce.sh. It has namespaces of its own, so it can reach no other
# cluster, and the kernel removes its processes and files when the script ends.
# It needs unshare, setpriv, ip, hostname, and Slurm on PATH, built with multiple-slurmd and auth/none.
set -eu
if [ "${1-}" != --inside ] || [ $$ != 1 ]; then
    if [ "$ONE_USER" = yes ]; then
        set -- --user --map-user="$ADMIN_ID" --map-group="$ADMIN_ID" --keep-caps
    elif [ "$(id -u)" = 0 ]; then
        set --
    else
        echo "Several users submit jobs, so this must run as root." >&2
        exit 2
    fi
    logs=$(mktemp -d)
    echo "The daemons' logs go to $logs."
    exec env -i PATH="$PATH:/usr/sbin:/sbin" TZ=UTC SLURM_CONF="$RUN/slurm.conf" \
        unshare "$@" --mount --net --uts --ipc --pid --fork --kill-child --mount-proc \
        sh ./reproduce.sh --inside "$logs"
fi
logs=$2
echo "This was seen on Slurm $SEEN_ON, and now runs on the one on PATH: $(slurmd -V)."
umask 022
trap 'exit 130' INT TERM
ip link set lo up
# With 127.0.0.1 alone, getaddrinfo resolves nothing.
ip address add 127.0.0.2/8 dev lo
hostname localhost
mount -t tmpfs tmpfs "${RUN%/*}"
mkdir -p "$RUN" "$logs"
echo '127.0.0.1 localhost' >"$RUN/hosts"
printf '%s: files\n' passwd group hosts >"$RUN/nsswitch.conf"
cp passwd group "$RUN"
for file in passwd group hosts nsswitch.conf; do
    [ ! -e "/etc/$file" ] || mount --bind "$RUN/$file" "/etc/$file"
done
[ ! -d /var/run/nscd ] || mount -t tmpfs tmpfs /var/run/nscd

# Runs a command until it succeeds, for at most two minutes.
await() {
    end=$(($(date +%s) + 120))
    while [ "$(date +%s)" -lt "$end" ]; do
        "$@" >/dev/null 2>&1 && return
        sleep 0.5
    done
    echo "Gave up waiting for: $*. See $logs." >&2
    return 1
}

# folder NAME...: makes folders in which every user's jobs can write.
folder() { (cd "$RUN" && mkdir -p -- "$@" && chmod 1777 -- "$@"); }

# device NAME: makes a file that stands in for a GPU.
device() { ln -s /dev/null "$RUN/$1"; }

# put FILE NAME: gives the cluster one of this folder's files.
put() {
    case $2 in
    slurmdbd.conf | munge/key) mode=600 ;;
    *.conf) mode=644 ;;
    *) mode=755 ;;
    esac
    install -D -m "$mode" -- "$1" "$RUN/$2"
}

# start DAEMON COMMAND...
start() {
    daemon=$1
    shift
    [ "$daemon" != mariadbd ] || [ "$ONE_USER" = yes ] || set -- "$@" --user=root
    (cd "$RUN" && exec "$@") >>"$logs/$daemon.log" 2>&1 &
    echo $! >"$RUN/$daemon.started"
    case $daemon in
    mariadbd) await grep 'ready for connections' "$logs/$daemon.log" ;;
    munged) await test -S "$RUN/munge/socket" ;;
    slurmdbd) await sacctmgr show cluster ;;
    slurmctld) await scontrol show partition ;;
    esac
}

# stop DAEMON SIGNAL
stop() {
    pid=$(cat "$RUN/$1.started")
    kill -s "$2" "$pid"
    wait "$pid" || true
}

all_nodes_are_known() { ! scontrol show node | grep State=UNKNOWN; }

# pause SECONDS: lets time pass, and gives the daemons 3 s more to act.
pause() {
    await all_nodes_are_known
    sleep $(($1 + 3))
}

# begin SECONDS: time zero is the next multiple of this.
begin() {
    await all_nodes_are_known
    zero=$((($(date +%s) + $1 - 1) / $1 * $1))
    while [ "$(date +%s)" -lt "$zero" ]; do sleep 1; done
    # Slurm may refuse a command of the scenario.
    set +e
}

# at SECONDS: prints a time of the scenario.
at() { date -d "@$((zero + $1))" +%FT%T; }

# as_user UID COMMAND...
as_user() {
    uid=$1
    shift
    (cd "$RUN" && exec setpriv --reuid "$uid" --regid "$uid" --clear-groups "$@")
}

# end_script job|epilog JOB_ID NODE CODE: lets a script that waits exit with this code.
end_script() {
    # On a busy machine the script may not have begun yet.
    for _ in $(seq 20); do
        ls "$RUN/waiting/$1/$2,$3,"* >/dev/null 2>&1 && break
        sleep 0.5
    done
    for pipe in "$RUN/waiting/$1/$2,$3,"*; do
        [ -p "$pipe" ] && echo "$4" 1<>"$pipe" && rm "$pipe"
    done
}

say() { printf '\n== %s\n' "$1"; }

complaints() { grep -ih 'underflow\|fatal' "$logs"/*.log || true; }
