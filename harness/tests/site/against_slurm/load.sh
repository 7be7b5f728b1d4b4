# Has slurmctld load ./slurm.conf, and prints what it made of it. Exits with 3 if it does not start.
# It is the first process of its own namespaces, so nothing outlives it.
set -eu
mount -t tmpfs -o mode=755 none /run
ip link set lo up
# With 127.0.0.1 alone, getaddrinfo takes IPv4 for unconfigured and resolves nothing.
ip address add 127.0.0.2/8 dev lo
printf 'root:x:0:0::/:/bin/sh\nadmin:x:1000:1000::/:/bin/sh\n' >/run/passwd
printf '127.0.0.1 localhost c1 c2 c3 c4 c5\n' >/run/hosts
printf 'passwd: files\ngroup: files\nhosts: files\n' >/run/nsswitch.conf
for file in passwd hosts nsswitch.conf; do mount --bind "/run/$file" "/etc/$file"; done

export SLURM_CONF="$PWD/slurm.conf"
unprivileged() { setpriv --ambient-caps=-all --inh-caps=-all "$@"; }

# A stock build has no auth/none.
(umask 077 && printf '%032d' 0 >/run/key)
unprivileged munged --force --socket=/run/munge --key-file=/run/key --pid-file=/run/munge.pid \
    --seed-file=/run/seed --log-file=/run/munge.log

: >log
(unprivileged slurmctld -D -i >log 2>&1 || : >/run/ended) &
until [ -e /run/ended ] || grep -q 'Running as primary' log; do sleep 0.01; done
for what in config node partition licenses $(! grep -q topology/tree slurm.conf || echo topology); do
    [ -e /run/ended ] || unprivileged scontrol --all --oneliner show "$what" || sleep 1
done
[ ! -e /run/ended ] || exit 3
