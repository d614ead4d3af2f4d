package main

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"orderd/adapters/redisserver/redistest"
)

func TestToolsFindShopsWithoutTheSettings(t *testing.T) {
	t.Parallel()
	server, files := redistest.Start(t), t.TempDir()
	d := startDaemon(t, "ORDERD_REDIS_URL="+server.URL, "ORDERD_SHOPS=[eu, unused]")
	tool := func(args ...string) ran {
		return runProgram(t, nil, append(args, "--data", d.dir, "--redis", server.URL)...)
	}
	d.expect(201, "POST", "/v1/orders", `{"id":"home"}`)
	d.expect(201, "POST", "/shops/eu/v1/orders", `{"id":"abroad"}`)
	d.stop()

	require.Contains(t, tool("backup", filepath.Join(files, "default")).stderr, "back up each of the others")
	require.Contains(t, tool("backup", filepath.Join(files, "eu"), "--shop", "eu").stdout, "Backed up 1 events")
	require.Zero(t, tool("audit", "verify", "--shop", "unused").status)
	for _, args := range [][]string{{"backup", filepath.Join(files, "slip")}, {"audit", "verify"}} {
		slip := tool(append(args, "--shop", "ue")...)
		require.Equal(t, 1, slip.status, args)
		require.Contains(t, slip.stderr, `there is no shop "ue"`)
	}
	require.NoFileExists(t, filepath.Join(files, "slip"))
	require.Contains(t, tool("doctor", "--shop", "ue").stdout, `there is no shop "ue"`)

	require.NoError(t, server.Client().FlushAll(t.Context()).Err())
	result := printedAs[restored](t, tool("restore", "--json"))
	require.Equal(t, "default", result.Shop)
	require.Len(t, result.Others, 1)
	require.Equal(t, "eu", result.Others[0].Shop)
	require.EqualValues(t, 1, result.Others[0].Written)
	d.start()
	d.expect(200, "GET", "/v1/orders/home", "")
	d.expect(200, "GET", "/shops/eu/v1/orders/abroad", "")
}
