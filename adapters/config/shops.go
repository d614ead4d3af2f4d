package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
)

// DefaultShop is the shop that always exists.
const DefaultShop = "default"

// A shop's name becomes part of folder names, URLs and Redis hash tags.
var shopName = regexp.MustCompile(`^[a-z0-9_-]{1,32}$`)

// ShopNames returns the shops to serve, each once, with DefaultShop first.
func (c Config) ShopNames() []string {
	names := []string{DefaultShop}
	for _, name := range c.Shops {
		if name != DefaultShop {
			names = append(names, name)
		}
	}
	return names
}

func validateShops(shops []string) error {
	var errs []error
	for i, name := range shops {
		if !shopName.MatchString(name) {
			errs = append(errs, fmt.Errorf("shops: %q must be 1 to 32 of a-z, 0-9, _ and -", name))
		} else if slices.Contains(shops[:i], name) {
			errs = append(errs, fmt.Errorf("shops: %q is listed twice", name))
		}
	}
	return errors.Join(errs...)
}
