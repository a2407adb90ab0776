package streaming

import (
	"gochild/internal/handover"
	"gochild/jobconf"
)

// protocol is the form of records in a pipe. Its value starts the names of its Java classes.
type protocol string

const (
	text        protocol = "Text"
	keyOnlyText protocol = "KeyOnlyText"
	rawBytes    protocol = "RawBytes"
	typedBytes  protocol = "TypedBytes"
)

func (p protocol) class(kind string) string { return javaPackage + "io." + string(p) + kind }

// protocolOf reads a property that names an InputWriter or an OutputReader, as kind says.
func protocolOf(conf *jobconf.Conf, property, kind string) (protocol, error) {
	class := conf.Trimmed(property, text.class(kind))
	for _, p := range []protocol{text, keyOnlyText, rawBytes, typedBytes} {
		if class == p.class(kind) {
			return p, nil
		}
	}
	return "", handover.Because(property, "unknown class %s", class)
}
