package config

import (
	"errors"
	"fmt"
	"regexp"
)

// Webhook is an endpoint to which events are posted.
type Webhook struct {
	// Name is what delivery state is kept under. It is optional.
	Name   string `yaml:"name"`
	URL    URL    `yaml:"url"`
	Secret Secret `yaml:"secret"`
	// Types lists the event types to send, or patterns such as Order*; empty means all.
	Types []string `yaml:"types"`
}

var webhookName = regexp.MustCompile(`^[A-Za-z0-9_-]{0,64}$`)

func validateWebhooks(webhooks []Webhook) error {
	var errs []error
	names := map[string]bool{}
	for i, w := range webhooks {
		key := fmt.Sprintf("webhooks[%d]", i)
		errs = append(errs, w.URL.validate(key+".url", "https", "http"), required(key+".secret", w.Secret))
		if !webhookName.MatchString(w.Name) {
			errs = append(errs, fmt.Errorf("%s.name: must be 1 to 64 of A-Z, a-z, 0-9, _ and -", key))
		}
		if w.Name != "" && names[w.Name] {
			errs = append(errs, fmt.Errorf("%s.name: %q is used twice", key, w.Name))
		}
		names[w.Name] = true
	}
	return errors.Join(errs...)
}
