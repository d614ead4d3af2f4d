#!/bin/sh
# Installs the given .deb and runs a sale under systemd. It changes the machine, so
# run it as root on a throwaway one, as check-in-container.sh does.
set -eu
deb=$1
views=/var/lib/orderd/orders.db
trap '[ $? = 0 ] || journalctl -u orderd -n 40 --no-pager' EXIT

step() { echo "== $*"; }
fails() { ! "$@" 2>/dev/null; }
as() { runuser -u "$@"; }
property() { systemctl show --value -p "$1" orderd; }
sold_is() { [ "$(as reader -- sqlite3 $views 'SELECT sold, available FROM stock')" = "$1" ]; }
restarts_are() { [ "$(property NRestarts)" = "$1" ] && systemctl is-active -q orderd; }
await() {
	for _ in $(seq 600); do
		"$@" && return
		sleep 0.2
	done
	return 1
}

step "install, verify the unit, and start"
dpkg -i "$deb"
orderd version
[ -z "$(systemd-analyze verify orderd.service 2>&1)" ]
systemd-analyze security --offline=true --threshold=20 orderd.service >/tmp/security
tail -n 1 /tmp/security
systemctl enable --now orderd
property StatusText

step "a sale, with no flags"
orderd stock set phone 2
orderd order place --id paid --sku phone --qty 1 --price 500
orderd order place --id lapsed --sku phone --qty 1 --ttl 2s
fails orderd order place --id third --sku phone --qty 2
orderd order pay paid --payment-id p --amount 500
orderd audit verify
orderd doctor

step "who can read what"
useradd --groups orderd reader
useradd stranger
await sold_is '1|1'
as reader -- orderd query --data /var/lib/orderd 'SELECT id, status FROM orders'
fails as stranger -- sqlite3 $views 'SELECT 1 FROM stock'
fails as reader -- redis-cli -s /var/lib/orderd/redis/redis.sock ping
fails as reader -- cat /etc/orderd/token
fails as reader -- cat /etc/orderd/config.yaml
fails curl -fsS http://127.0.0.1:8470/v1/stock

step "restart after kill -9, and after a freeze that the watchdog ends"
kill -KILL "$(property MainPID)"
await restarts_are 1
kill -STOP "$(property MainPID)"
await restarts_are 2
journalctl -u orderd | grep 'Watchdog timeout'

step "stop, and use the stopped data as root and as a reader"
systemctl stop orderd
[ "$(property Result)" = success ]
fails pgrep -u orderd
sold_is '1|1'
orderd audit verify
orderd rebuild
orderd backup /tmp/backup
rm -r /var/lib/orderd/redis
orderd restore
[ -z "$(find /var/lib/orderd ! -user orderd)" ]
sold_is '1|1'
systemctl start orderd

step "upgrade and removal keep data, token and settings"
echo "# edited" >>/etc/orderd/config.yaml
kept=$(cat /etc/orderd/token /etc/orderd/config.yaml)
dpkg -i "$deb"
orderd stock show phone
dpkg -r orderd
fails pgrep -u orderd
[ "$(cat /etc/orderd/token /etc/orderd/config.yaml)" = "$kept" ]
sold_is '1|1'
echo "all checks passed"
