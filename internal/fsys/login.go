package fsys

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"os/user"
	"slices"
	"strconv"
	"strings"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/credentials"

	"gochild/internal/handover"
	"gochild/internal/sasl"
	"gochild/internal/token"
	"gochild/jobconf"
)

// login opens Hadoop IPC on a new connection to the namenode at address, and returns the connection for calls.
type login func(conn net.Conn, address string) (net.Conn, error)

// plainPreamble opens a connection that does not authenticate.
const plainPreamble = "hrpc\x09\x00\x00"

// identity is who we are to HDFS. On a secure cluster it has either tokens or a Kerberos ticket.
type identity struct {
	user     string
	tokens   *token.Credentials
	kerberos *client.Client
}

func isSecure(conf *jobconf.Conf) bool {
	return !strings.EqualFold(conf.Trimmed("hadoop.security.authentication", "simple"), "simple")
}

func identify(conf *jobconf.Conf, options Options) (id identity, err error) {
	if os.Getenv("HADOOP_PROXY_USER") != "" && options.Credentials == nil {
		return id, handover.Because("", "acting for the user in HADOOP_PROXY_USER is not supported")
	}
	if !isSecure(conf) {
		if id.user = cmp.Or(options.User, os.Getenv("HADOOP_USER_NAME")); id.user != "" {
			return id, nil
		}
		current, err := user.Current()
		if err != nil {
			return id, fmt.Errorf("set HADOOP_USER_NAME, since the login name is unknown: %w", err)
		}
		return identity{user: current.Username}, nil
	}
	id.tokens = options.Credentials
	if file := os.Getenv("HADOOP_TOKEN_FILE_LOCATION"); id.tokens == nil && file != "" {
		if id.tokens, err = token.ReadFile(file); err != nil {
			return id, err
		}
	}
	if id.tokens == nil {
		if id.kerberos, err = ticketCache(); err != nil {
			return id, fmt.Errorf("the cluster needs a Kerberos ticket (run kinit): %w", err)
		}
		id.user = id.kerberos.Credentials.UserName()
	} else if t, ok := id.tokens.OfKind(token.HDFSKind); ok {
		id.user, err = t.Owner()
	}
	// The default rule of hadoop.security.auth_to_local. Only the home directory depends on it.
	id.user, _, _ = strings.Cut(strings.ReplaceAll(id.user, "@", "/"), "/")
	return id, err
}

func ticketCache() (*client.Client, error) {
	name := cmp.Or(os.Getenv("KRB5CCNAME"), "/tmp/krb5cc_"+strconv.Itoa(os.Getuid()))
	if kind, _, found := strings.Cut(name, ":"); found && kind != "FILE" && !strings.HasPrefix(name, "/") {
		return nil, fmt.Errorf("KRB5CCNAME is a cache of the kind %s, and like Hadoop we read only FILE", kind)
	}
	cache, err := loadTickets(strings.TrimPrefix(name, "FILE:"))
	if err != nil {
		return nil, err
	}
	settings, err := config.Load(cmp.Or(os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf"))
	if _, partial := errors.AsType[config.UnsupportedDirective](err); err != nil && !partial {
		return nil, err
	}
	return client.NewFromCCache(cache, settings)
}

func loadTickets(path string) (cache *credentials.CCache, err error) {
	defer func() {
		if recover() != nil { // the library indexes past the end of a short file
			err = fmt.Errorf("%s is not a ticket cache", path)
		}
	}()
	return credentials.LoadCCache(path)
}

func (id identity) login(conf *jobconf.Conf, service nameservice) (login, error) {
	if !isSecure(conf) {
		return func(conn net.Conn, _ string) (net.Conn, error) {
			_, err := conn.Write(append([]byte(plainPreamble), connectionContext(id.user)...))
			return conn, err
		}, nil
	}
	protection := sasl.ProtectionOf(conf)
	authenticate := func(conn net.Conn, address string) (net.Conn, error) {
		return sasl.ConnectKerberos(conn, id.kerberos, func(principal string) error { return id.trusts(conf, address, principal) }, protection)
	}
	if id.kerberos == nil {
		t, ok := delegationToken(id.tokens, service)
		if !ok {
			return nil, handover.Because("", "there is no delegation token for the namenode %s", service.name)
		}
		authenticate = func(conn net.Conn, _ string) (net.Conn, error) { return sasl.Connect(conn, t, protection) }
	}
	return func(conn net.Conn, address string) (net.Conn, error) {
		conn, err := authenticate(conn, address)
		if err == nil {
			_, err = conn.Write(connectionContext(""))
		}
		return conn, err
	}, nil
}

// delegationToken finds a token by the service names of HAUtilClient and SecurityUtil.
func delegationToken(tokens *token.Credentials, service nameservice) (token.Token, bool) {
	if service.logical {
		return tokens.Token(token.HDFSKind, "ha-hdfs:"+service.name)
	}
	host, port, _ := net.SplitHostPort(service.addresses[0])
	addresses, _ := net.LookupHost(host) // a name that does not resolve fails the connection
	for _, name := range slices.Concat([]string{strings.ToLower(host)}, addresses) {
		if t, ok := tokens.Token(token.HDFSKind, name+":"+port); ok {
			return t, true
		}
	}
	return token.Token{}, false
}

// trusts checks the principal that a namenode claims, as SaslRpcClient does.
func (id identity) trusts(conf *jobconf.Conf, address, principal string) error {
	const property = "dfs.namenode.kerberos.principal"
	_, host, _ := strings.Cut(principal, "/")
	principal += "@" + cmp.Or(id.kerberos.Config.ResolveRealm(host), id.kerberos.Credentials.Realm())
	if pattern := conf.Get(property+".pattern", "*"); pattern != "" {
		element, err := compileElement(pattern)
		if err != nil || !element.matches(principal) {
			return fmt.Errorf("the namenode is %s, which %s.pattern does not match", principal, property)
		}
		return nil
	}
	host, _, _ = net.SplitHostPort(address)
	if want := strings.Replace(conf.Trimmed(property, ""), "_HOST", strings.ToLower(host), 1); principal != want {
		return fmt.Errorf("the namenode is %s, but %s is %q", principal, property, want)
	}
	return nil
}
