package config_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"orderd/adapters/config"
)

func TestAVariableThatIsNearlyASettingIsNoticed(t *testing.T) {
	require.Equal(t, map[string]string{"ORDERD_ORDER_TTL": "ORDERD_ORDERS_TTL", "ORDERD_redis_url": "ORDERD_REDIS_URL"},
		config.MisspeltVariables([]string{
			"ORDERD_ORDER_TTL=5m", "ORDERD_redis_url=x", "ORDERD_DATA=d", "ORDERD_CONFIG=c", "ORDERD_SERVER=s", "ORDERD_PORT=tcp://", "ORDERS_TTL=1m",
		}))
}
