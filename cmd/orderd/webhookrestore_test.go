package main

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"orderd/adapters/redisserver/redistest"
	"orderd/adapters/redisstore"
)

func TestARestoreAfterAnEmptyStartSendsNoOldWebhooks(t *testing.T) {
	t.Parallel()
	backup := filepath.Join(t.TempDir(), "backup")
	lost := startDaemon(t)
	placeAndCancel(lost, 0, 5)
	require.Zero(t, lost.cli("backup", backup).status)
	lost.stop()

	receiver := newHookReceiver(t, nil)
	d := startDaemon(t, webhooksSetting(fmt.Sprintf("url: %q", receiver.url)))
	d.stop()
	require.Zero(t, d.cli("restore", "--from", backup).status)
	d.start()
	placeAndCancel(d, 5, 1)
	awaitWebhook(d, 0, 0)
	receiver.await(d, 2)
}

func TestADaemonWithWebhooksStartsOnADamagedRedisAndRefusesWrites(t *testing.T) {
	t.Parallel()
	server, receiver := redistest.Start(t), newHookReceiver(t, nil)
	o := newOnCall(t, "ORDERD_REDIS_URL="+server.URL)
	o.openSale()
	o.stop()
	require.NoError(t, server.Client().Del(t.Context(), redisstore.KeysOf("default").State).Err())

	o.env = append(o.env, webhooksSetting(fmt.Sprintf("url: %q", receiver.url)))
	o.launch()
	o.requireRefusal("changed from outside")
	o.follow("Redis is lost")
	placeAndCancel(o.testDaemon, 0, 1)
	awaitWebhook(o.testDaemon, 0, 0)
	receiver.await(o.testDaemon, 2)
}
