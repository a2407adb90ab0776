package sasl

import (
	"fmt"
	"slices"
	"strings"

	"gochild/internal/handover"
	"gochild/jobconf"
)

// Level is a quality of protection, under Hadoop's name for it.
type Level string

// The levels, weakest first.
const (
	Authentication Level = "authentication"
	Integrity      Level = "integrity"
	Privacy        Level = "privacy"
)

// Protection lists the levels that a client accepts, the preferred one first. The empty list means Authentication.
type Protection []Level

// ProtectionOf reads hadoop.rpc.protection. Check says whether that is the whole truth.
func ProtectionOf(conf *jobconf.Conf) Protection {
	var levels Protection
	for _, name := range conf.TrimmedStrings("hadoop.rpc.protection") {
		levels = append(levels, Level(strings.ToLower(name)))
	}
	return levels
}

// Check returns a handover.Reason if the cluster's SASL settings need Java classes.
func Check(conf *jobconf.Conf) error {
	for _, setting := range [][2]string{
		{"hadoop.security.saslproperties.resolver.class", "org.apache.hadoop.security.SaslPropertiesResolver"},
		{"hadoop.security.sasl.mechanism", digestMechanism},
	} {
		if value := conf.Trimmed(setting[0], ""); value != "" && value != setting[1] {
			return handover.Because(setting[0], "%s is not supported", value)
		}
	}
	return nil
}

// choose returns the first of our levels that the server offers.
func (p Protection) choose(offered []Level) (Level, error) {
	if len(p) == 0 {
		p = Protection{Authentication}
	}
	for _, level := range p {
		if slices.Contains(offered, level) {
			return level, nil
		}
	}
	return "", fmt.Errorf("hadoop.rpc.protection is %v here and %v on the server", []Level(p), offered)
}
