# shellcheck shell=sh
# The throwaway cell of reproduce.sh. It has namespaces of its own, so it can reach no other cell, and the kernel
# removes its processes and files when the script ends. It needs unshare, setpriv, ip and hostname, and no root.
set -eu
if [ "${1-}" != --inside ] || [ $$ != 1 ]; then
    logs=$(mktemp -d)
    echo "The daemons' logs go to $logs."
    # unshare ignores SIGTERM, so this shell stays, and its end kills unshare.
    env -i PATH="/usr/lib/gridengine:$PATH:/usr/sbin:/sbin" TZ=UTC setpriv --pdeathsig KILL \
        unshare --map-user=1000 --map-group=1000 --keep-caps --mount --net --uts --ipc --pid --fork --kill-child \
        --mount-proc sh "$0" --inside "$logs"
    exit
fi
logs=$2
export SGE_ROOT=/dev/shm/cluster SGE_QMASTER_PORT=6444 SGE_EXECD_PORT=6445 SGE_ND=1 LD_LIBRARY_PATH=/usr/lib/gridengine
umask 022
trap 'exit 130' INT TERM
ip link set lo up
hostname master
for covered in /run /dev/shm; do mount -t tmpfs -o mode=755 tmpfs $covered; done
mkdir $SGE_ROOT
cd $SGE_ROOT
echo '127.0.0.1 localhost' >hosts
printf '%s: files\n' passwd group hosts >nsswitch.conf
printf '%s\n' root:x:0:0::/:/bin/sh admin:x:1000:1000::/dev/shm:/bin/sh >passwd
printf '%s\n' root:x:0: admin:x:1000: >group
cp passwd passwd.of-hosts
for file in passwd group hosts nsswitch.conf; do mount --bind $file /etc/$file; done

# users NAME:UID...: on the execution hosts, each is the one real user.
users() {
    for user; do
        echo "${user%:*}:x:${user#*:}:${user#*:}::/dev/shm:/bin/sh" >>passwd
        echo "${user%:*}:x:${user#*:}:" >>group
        echo "${user%:*}:x:1000:1000::/dev/shm:/bin/sh" >>passwd.of-hosts
    done
}

# host ADDRESS NAME
host() {
    ip address add "$1/32" dev lo
    echo "$1 $2" >>hosts
}

folder() { mkdir -p "$@"; }

# put NAME: writes a file from the standard input.
put() { cat >"$1" && chmod 755 "$1"; }

# Runs a command until it succeeds, for at most two minutes.
await() {
    for _ in $(seq 240); do
        "$@" >/dev/null 2>&1 && return
        sleep 0.5
    done
    echo "Gave up waiting for: $*. See $logs." >&2
    return 1
}

# start HOST: an execd finds the master at its own address, so that its calls come from there.
start() {
    if [ "$1" = master ]; then
        # Without root, the master only listens to daemons of its admin_user.
        sed -i 's/^admin_user .*/admin_user admin/' default/common/bootstrap
        [ -e qmaster/qmaster.pid ] || spooldefaults.bin managers admin
        sge_qmaster >>"$logs/master.log" 2>&1 &
        echo $! >master.started
        await qconf -sm
    else
        awk -v own="$1" '$2 == own { print; print $1, "master" }' hosts >"hosts.$1"
        # shellcheck disable=SC2016
        SGE_EXECD_PORT=$((6445 + $(grep -nx ".* $1" hosts | cut -d: -f1))) \
            unshare --mount --uts --pid --fork --kill-child --mount-proc sh -c \
            'hostname "$0" && mount --bind "hosts.$0" /etc/hosts && mount --bind passwd.of-hosts /etc/passwd && sge_execd' \
            "$1" >>"$logs/$1.log" 2>&1 &
        echo $! >"$1.started"
    fi
}

# stop HOST SIGNAL
stop() {
    kill -s "$2" "$(cat "$1.started")" 2>/dev/null || true
    wait "$(cat "$1.started")" || true
    rm "$1.started"
}

are_hosts_known() {
    for host in $(qselect -qs u | cut -d@ -f2); do [ ! -e "$host.started" ] || return; done
}
await_hosts() { await are_hosts_known; }

# Time zero. From here on, Grid Engine may refuse a command of the scenario.
begin() {
    zero=$(date +%s)
    set +e
}

# at SECONDS: prints a time of the scenario.
at() { date -d "@$((zero + $1))" +%Y%m%d%H%M.%S; }

wait_until() {
    say "at $1 s"
    while [ "$(date +%s)" -lt $((zero + $1)) ]; do sleep 1; done
}

# Gives the daemons time to act, and shows the jobs and what the last pass has reserved.
pause() {
    sleep 3
    qstat -u '*' -g dt
    tac default/common/schedule | sed '/^::::::::/q' | grep ':RESERVING:.*:Q:'
}

# as_user UID COMMAND...
as_user() {
    uid=$1
    shift
    unshare --map-user="$uid" --map-group="$uid" "$@"
}

# end_script NAME@HOST CODE: lets a job or an epilog exit with this code.
end_script() { await test -p "waiting/$1" && echo "$2" 1<>"waiting/$1" && rm "waiting/$1"; }

say() { printf '\n== %s\n' "$1"; }
