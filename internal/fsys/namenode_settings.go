package fsys

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"gochild/internal/handover"
	"gochild/jobconf"
)

// nameservice is what the configuration says about the authority of an HDFS path.
type nameservice struct {
	name      string
	addresses []string
	// logical is set for a name that stands for several namenodes, of which one is active.
	logical bool

	tries                       int
	firstPause, longestPause    time.Duration
	connectTimeout, callTimeout time.Duration
}

const failoverPackage = "org.apache.hadoop.hdfs.server.namenode.ha."

// These differ in the order in which they try namenodes. The active one gives each the same answers.
var failoverClasses = []string{
	failoverPackage + "ConfiguredFailoverProxyProvider",
	failoverPackage + "RequestHedgingProxyProvider",
	failoverPackage + "ObserverReadProxyProvider",
}

func nameserviceOf(conf *jobconf.Conf, root Path) (nameservice, error) {
	authority := url.URL{Host: root.Authority[strings.LastIndexByte(root.Authority, '@')+1:]}
	n := nameservice{
		name:           authority.Hostname(),
		connectTimeout: milliseconds(conf, "ipc.client.connect.timeout", 20*time.Second),
		callTimeout:    milliseconds(conf, "ipc.client.rpc-timeout.ms", 2*time.Minute),
	}
	if n.name == "" {
		return n, fmt.Errorf("%s names no namenode: write hdfs://HOST:PORT/..., or set fs.defaultFS in $HADOOP_CONF_DIR/core-site.xml", root)
	}
	property := "dfs.client.failover.proxy.provider." + n.name
	class := conf.Trimmed(property, "")
	if class == "" {
		n.addresses = []string{withPort(authority.Host)}
		n.tries = 1 + conf.Int("ipc.client.connect.max.retries", 10)
		n.longestPause = milliseconds(conf, "ipc.client.connect.retry.interval", time.Second)
		n.firstPause = n.longestPause
		return n, nil
	}
	if !slices.Contains(failoverClasses, class) {
		return n, handover.Because(property, "the failover class %s is not supported", class)
	}
	if property := "dfs.client.failover.resolve-needed." + n.name; conf.Bool(property, false) {
		return n, handover.Because(property, "finding namenodes through DNS is not supported")
	}
	for _, id := range conf.TrimmedStrings("dfs.ha.namenodes." + n.name) {
		if address := conf.Trimmed("dfs.namenode.rpc-address."+n.name+"."+id, ""); address != "" {
			n.addresses = append(n.addresses, withPort(strings.TrimPrefix(address, "hdfs://")))
		}
	}
	if len(n.addresses) == 0 {
		return n, fmt.Errorf("dfs.ha.namenodes.%s: the nameservice has no namenode with an rpc-address", n.name)
	}
	n.logical = true
	n.tries = 1 + conf.Int("dfs.client.failover.max.attempts", 15)
	n.firstPause = milliseconds(conf, "dfs.client.failover.sleep.base.millis", 500*time.Millisecond)
	n.longestPause = milliseconds(conf, "dfs.client.failover.sleep.max.millis", 15*time.Second)
	return n, nil
}

func withPort(address string) string {
	u := url.URL{Host: address}
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "8020"))
}

// milliseconds reads a time limit. Hadoop's 0 for "wait for ever" gives the default, so that no task hangs.
func milliseconds(conf *jobconf.Conf, property string, def time.Duration) time.Duration {
	if n := conf.Int(property, 0); n > 0 {
		return time.Duration(n) * time.Millisecond
	}
	return def
}
