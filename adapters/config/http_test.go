package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderd/adapters/config"
)

func TestOnlyLoopbackMayGoWithoutAToken(t *testing.T) {
	for _, listen := range []string{"127.0.0.1:1", "127.8.0.1:1", "[::1]:1", "localhost:1"} {
		assert.NoError(t, config.HTTP{Listen: listen}.CheckExposure(), listen)
	}
	for _, listen := range []string{":1", "0.0.0.0:1", "[::]:1", "192.0.2.1:1", "localhost.example:1"} {
		assert.ErrorContains(t, config.HTTP{Listen: listen}.CheckExposure(), "set http.token", listen)
		assert.NoError(t, config.HTTP{Listen: listen, Token: "x"}.CheckExposure())
		assert.NoError(t, config.HTTP{Listen: listen, TokenFile: "x"}.CheckExposure())
		assert.NoError(t, config.HTTP{Listen: listen, Tokens: []config.Token{{Token: "x"}}}.CheckExposure())
	}
}

func TestAdminToken(t *testing.T) {
	h := config.HTTP{TokenFile: writeFile(t, "\ufefffrom-file\r\n")}
	token, err := h.AdminToken()
	require.NoError(t, err)
	assert.Equal(t, "from-file", token.Reveal())

	h.Token = "direct"
	token, err = h.AdminToken()
	require.NoError(t, err)
	assert.Equal(t, "direct", token.Reveal())

	// An empty file must not turn authentication off.
	_, err = config.HTTP{TokenFile: writeFile(t, "\n")}.AdminToken()
	assert.ErrorContains(t, err, "must not be empty")
}
