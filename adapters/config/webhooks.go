package config

import (
	"errors"
	"fmt"
)

// Webhook is an endpoint to which events are posted.
type Webhook struct {
	Name   string `yaml:"name"`
	URL    URL    `yaml:"url"`
	Secret Secret `yaml:"secret"`
	// Types lists the event types to send; empty means all.
	Types []string `yaml:"types"`
}

func validateWebhooks(webhooks []Webhook) error {
	var errs []error
	names := map[string]bool{}
	for i, w := range webhooks {
		key := fmt.Sprintf("webhooks[%d]", i)
		errs = append(errs, w.URL.validate(key+".url", "https", "http"), required(key+".secret", w.Secret))
		if w.Name != "" && names[w.Name] {
			errs = append(errs, fmt.Errorf("%s.name: %q is used twice", key, w.Name))
		}
		names[w.Name] = true
	}
	return errors.Join(errs...)
}
