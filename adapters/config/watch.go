package config

import (
	"errors"
	"fmt"
)

// Watch names keys of another program whose expiry becomes an event.
type Watch struct {
	URL     URL    `yaml:"url"`
	Pattern string `yaml:"pattern"`
}

func validateWatch(watches []Watch) error {
	var errs []error
	for i, w := range watches {
		key := fmt.Sprintf("watch[%d]", i)
		errs = append(errs, w.URL.validate(key+".url", redisSchemes...), required(key+".pattern", w.Pattern))
	}
	return errors.Join(errs...)
}
