# shellcheck shell=sh
# The throwaway cluster of reproduce.sh. It has namespaces of its own, so it can reach no other
# cluster, and the kernel removes its processes and files when the script ends.
# It needs unshare, setpriv, ip, hostname and, if slurm.conf names auth/munge, munged.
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
    dir=${SLURM_DIR-$SEEN_IN}
    case $dir in '' | /*) ;; *) dir=$OLDPWD/$dir ;; esac
    logs=$(mktemp -d)
    echo "The daemons' logs go to $logs."
    # unshare ignores SIGTERM, so this shell stays, and its end kills unshare.
    env -i PATH="$PATH:/usr/sbin:/sbin" TZ=UTC SLURM_CONF="$RUN/slurm.conf" SLURM_BITSTR_LEN=0 \
        setpriv --pdeathsig KILL \
        unshare "$@" --mount --net --uts --ipc --pid --fork --kill-child --mount-proc \
        sh ./reproduce.sh --inside "$logs" "$dir"
    exit
fi
logs=$2 dir=$3
umask 022
trap 'exit 130' INT TERM
ip link set lo up
# With 127.0.0.1 alone, getaddrinfo resolves nothing.
ip address add 127.0.0.2/8 dev lo
hostname localhost
# So no daemon reaches the machine's systemd, munge, database, name service or cgroups.
for covered in /run /var/run /sys/fs/cgroup "${RUN%/*}"; do
    [ ! -d "$covered" ] || [ -L "$covered" ] || mount -t tmpfs -o mode=755 tmpfs "$covered"
done
mkdir -p "$RUN" "$logs"
echo '127.0.0.1 localhost' >"$RUN/hosts"
printf '%s: files\n' passwd group hosts >"$RUN/nsswitch.conf"
cp passwd group "$RUN"
for file in passwd group hosts nsswitch.conf; do
    [ ! -e "/etc/$file" ] || mount --bind "$RUN/$file" "/etc/$file"
done

# has_slurm FOLDER...: ends the script unless Slurm's programs are in these folders of $dir.
has_slurm() {
    for program in slurmctld slurmd sbatch scontrol; do
        for folder; do [ ! -e "$dir/$folder/$program" ] && [ ! -L "$dir/$folder/$program" ] || continue 2; done
        echo "There is no $program in $dir. Set SLURM_DIR to where Slurm $SEEN_ON is, or to nothing for PATH." >&2
        exit 2
    done
}

# The programs of a root directory see its software, and none of its configuration or state.
root=/
if [ -n "$dir" ] && [ -d "$dir/usr" ] && [ -d "$dir/proc" ]; then
    has_slurm usr/local/bin usr/local/sbin usr/bin usr/sbin
    root=/run/root
    mkdir -p $root/etc $root/tmp $root/dev $root/proc /run/confined
    for file in passwd group hosts nsswitch.conf; do cp "$RUN/$file" $root/etc; done
    for own in dev proc; do mount --rbind /$own $root/$own; done
    for entry in bin sbin lib lib64 usr opt etc/alternatives etc/ld.so.cache; do
        if [ -L "$dir/$entry" ] || [ -f "$dir/$entry" ]; then
            cp -P "$dir/$entry" $root/$entry
        elif [ -d "$dir/$entry" ]; then
            mkdir $root/$entry
            mount --rbind "$dir/$entry" $root/$entry
        fi
    done
    for program in slurmctld slurmd slurmdbd sbatch scancel scontrol squeue sacct sacctmgr sreport; do
        printf '#!/bin/sh\nexec unshare --root=%s --wd=%s %s "$@"\n' $root "$RUN" $program >/run/confined/$program
        chmod +x /run/confined/$program
    done
    PATH=/run/confined:/usr/local/bin:/usr/local/sbin:/usr/bin:/usr/sbin:$PATH
elif [ -n "$dir" ]; then
    has_slurm bin sbin
    PATH=$dir/bin:$dir/sbin:$PATH
fi
echo "This was seen on Slurm $SEEN_ON, and now runs on ${dir:-the one on PATH}: $(SLURM_CONF=/dev/null slurmd -V)."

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
    slurmdbd.conf) mode=600 ;;
    *.conf) mode=644 ;;
    *) mode=755 ;;
    esac
    install -D -m "$mode" -- "$1" "$RUN/$2"
}

# A munged of the cluster's own, with a key that ends with it.
start_munged() {
    command -v munged >/dev/null || { echo "This Slurm needs munged, and there is none on PATH." >&2 && exit 2; }
    mkdir "$RUN/munge"
    (umask 077 && head -c 128 /dev/urandom >"$RUN/munge/key")
    munged --foreground --force --socket="$RUN/munge/socket" --key-file="$RUN/munge/key" \
        --pid-file="$RUN/munge/pid" --seed-file="$RUN/munge/seed" >>"$logs/munged.log" 2>&1 &
    await test -S "$RUN/munge/socket"
}

# start DAEMON COMMAND...
start() {
    if [ ! -d "$RUN/munge" ] && grep -qsF "$RUN/munge/socket" "$RUN"/*.conf; then start_munged; fi
    daemon=$1
    shift
    [ "$daemon" != mariadbd ] || [ "$ONE_USER" = yes ] || set -- "$@" --user=root
    (cd "$RUN" && exec "$@") >>"$logs/$daemon.log" 2>&1 &
    echo $! >"$RUN/$daemon.started"
    case $daemon in
    mariadbd) await grep 'ready for connections' "$logs/$daemon.log" ;;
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
    unshare --root="$root" --wd="$RUN" --setuid="$uid" --setgid="$uid" "$@"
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
