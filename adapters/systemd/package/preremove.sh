#!/bin/sh
set -e

# dpkg says "remove" and rpm "0" when this is not an upgrade.
case $1 in
remove | 0) [ ! -d /run/systemd/system ] || systemctl disable --now orderd.service ;;
esac
