package output

import (
	"fmt"
	"strings"

	"gochild/internal/codec"
	"gochild/jobconf"
)

// API is the Hadoop API that a format's class belongs to.
type API int

// The two APIs: org.apache.hadoop.mapred and org.apache.hadoop.mapreduce.
const (
	OldAPI API = iota
	NewAPI
)

// naming gives part files their paths.
type naming struct {
	api  API
	base string
}

func newNaming(conf *jobconf.Conf, api API) naming {
	return naming{api, conf.Get("mapreduce.output.basename", "part")}
}

func (n naming) path(part Part) string {
	dir := strings.TrimSuffix(part.Dir, "/")
	switch {
	case n.api == OldAPI:
		return fmt.Sprintf("%s/part-%05d", dir, part.Number)
	case part.Map:
		return fmt.Sprintf("%s/%s-m-%05d", dir, n.base, part.Number)
	}
	return fmt.Sprintf("%s/%s-r-%05d", dir, n.base, part.Number)
}

const compressProperty = "mapreduce.output.fileoutputformat.compress"

// outputCodec returns nil if the job does not compress its output.
func outputCodec(conf *jobconf.Conf, defaultClass string) (codec.Codec, error) {
	if !conf.Bool(compressProperty, false) {
		return nil, nil
	}
	c, err := codec.ByClass(conf, conf.Get(compressProperty+".codec", defaultClass))
	if err != nil {
		return nil, fmt.Errorf("%s.codec: %w", compressProperty, err)
	}
	return c, nil
}
