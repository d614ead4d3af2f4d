package config

import (
	"reflect"
	"slices"
	"strings"
)

const variablePrefix = "ORDERD_"

// variable is the setting's name in the environment.
func (s setting) variable() string {
	return variablePrefix + strings.ToUpper(strings.ReplaceAll(s.key, ".", "_"))
}

// MisspeltVariables maps each of environ's names that is nearly a setting's variable to
// that variable. They are not errors, since others set such names too: Kubernetes does
// for a service called orderd.
func MisspeltVariables(environ []string) map[string]string {
	settings := slices.DeleteFunc(settingsOf(reflect.ValueOf(Default())), setting.isSection)
	misspelt := map[string]string{}
	for _, pair := range environ {
		name, _, _ := strings.Cut(pair, "=")
		if !strings.HasPrefix(name, variablePrefix) || slices.ContainsFunc(settings, func(s setting) bool { return s.variable() == name }) {
			continue
		}
		for _, s := range settings {
			if editDistance(strings.ToUpper(name), s.variable()) <= 2 {
				misspelt[name] = s.variable()
			}
		}
	}
	return misspelt
}
