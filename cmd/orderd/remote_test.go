package main

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderd/adapters/config"
)

func TestDaemonURLFollowsTheSettings(t *testing.T) {
	for listen, want := range map[string]string{
		"0.0.0.0:80": "http://127.0.0.1:80", ":80": "http://127.0.0.1:80", "[::]:80": "http://127.0.0.1:80", "[::1]:80": "http://[::1]:80",
	} {
		assert.Equal(t, want, daemonURL(config.HTTP{Listen: listen}))
	}
}

func TestTheSystemsTokenStaysOnThisMachine(t *testing.T) {
	t.Setenv("ORDERD_HTTP_TOKEN", "")
	t.Setenv("ORDERD_HTTP_TOKEN_FILE", "")
	sent := func(host, file string) string {
		token, err := tokenFor(&url.URL{Host: host}, config.HTTP{Listen: "here.invalid:8470", Token: "in-file"}, file)
		require.NoError(t, err)
		return token.Reveal()
	}
	assert.Equal(t, "in-file", sent("localhost:1", config.SystemFile))
	assert.Equal(t, "in-file", sent("here.invalid:8470", config.SystemFile))
	assert.Equal(t, "in-file", sent("other.invalid", "mine.yaml"))
	assert.Empty(t, sent("other.invalid", config.SystemFile))
	t.Setenv("ORDERD_HTTP_TOKEN", "in-variable")
	assert.Equal(t, "in-variable", sent("other.invalid", config.SystemFile))
}

func TestTheSettingsAloneReachADaemonWithTLSAndAToken(t *testing.T) {
	t.Parallel()
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Bearer s3cret", r.Header.Get("Authorization"))
		fmt.Fprint(w, `{"head": 7}`)
	}))
	defer server.Close()
	certFile, tokenFile := filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "token")
	require.NoError(t, os.WriteFile(tokenFile, []byte("s3cret\n"), 0o600))
	status := func(certificate []byte) ran {
		require.NoError(t, os.WriteFile(certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600))
		return runProgram(t, []string{
			"ORDERD_HTTP_LISTEN=" + server.Listener.Addr().String(), "ORDERD_HTTP_TOKEN_FILE=" + tokenFile,
			"ORDERD_HTTP_TLS_CERT_FILE=" + certFile, "ORDERD_HTTP_TLS_KEY_FILE=unread",
		}, "status")
	}
	assert.Regexp(t, `Head +7`, status(server.Certificate().Raw).stdout)
	assert.Contains(t, status([]byte("another")).stderr, "its certificate is not the one in")

	if require.NoError(t, os.Chmod(tokenFile, 0)); os.Geteuid() != 0 { // root reads any file
		assert.Contains(t, status(server.Certificate().Raw).stderr, "sudo")
	}
}
