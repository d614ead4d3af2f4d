package main

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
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
