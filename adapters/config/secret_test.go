package config_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderd/adapters/config"
)

func TestSecretsHideThemselves(t *testing.T) {
	c, err := load(t, `
http: {token: hunter2a, tokens: [{name: a, token: hunter2b, role: read}]}
redis: {url: "redis://user:hunter2@db.example:6380/1?password=hunter2"}
watch: [{url: "redis://hunter2@shop", pattern: "*"}]
webhooks: [{url: "https://shop.example/hook?key=hunter2", secret: hunter2}]`)
	require.NoError(t, err)

	var out bytes.Buffer
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%d"} {
		fmt.Fprintf(&out, verb, c)
	}
	require.NoError(t, json.NewEncoder(&out).Encode(c))
	for _, format := range []string{"text", "json"} {
		config.Log{Format: format}.Logger(&out).Info("settings", "all", c, "token", c.HTTP.Token, "url", c.Redis.URL)
	}
	assert.NotContains(t, out.String(), "hunter2")
	assert.Contains(t, out.String(), "db.example:6380/1")
	assert.Equal(t, "hunter2a", c.HTTP.Token.Reveal())
	assert.Equal(t, "redis://hunter2@shop", c.Watch[0].URL.Reveal())
}

func TestErrorsNeverQuoteSecrets(t *testing.T) {
	for _, text := range []string{
		"http:\n  token:hunter2",
		"http: {token:hunter2}",
		"http: {token hunter2}",
		"http: {token: *hunter2}",
		"http:\n  token: !hunter2",
		"http:\n  token: &hunter2",
		"http: {token: [hunter2]}",
		"http: {token: hunter2 b}",
		"http: {token: \"hunter2}",
		"http: {tokens: hunter2}",
		"http: {tokens: [hunter2]}",
		"redis: redis://:hunter2@db",
		"redis: {url: 'redis://:hunter2%@db'}",
		"redis: {url: 'redis://:12/hunter2@db'}",
		"redis: {url: 'redis://:12?hunter2@db'}",
		"redis: {url: 'redis://:12#hunter2@db'}",
		"redis: {url: 'hunter2:x@db'}",
		"hunter2",
	} {
		_, err := load(t, text)
		if assert.Error(t, err, text) {
			assert.NotContains(t, err.Error(), "hunter2")
		}
	}
}
