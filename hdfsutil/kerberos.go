package hdfsutil

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	krb "github.com/jcmturner/gokrb5/v8/client"
	krbconfig "github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/keytab"
)

// kerberosLogin uses the keytab if there is one, and otherwise the ticket cache.
func kerberosLogin(keytabPath, principal string) (*krb.Client, error) {
	conf, err := readKrb5Conf()
	if err != nil {
		return nil, err
	}
	if keytabPath != "" {
		return keytabLogin(conf, keytabPath, principal)
	}
	client, err := cacheLogin(conf)
	if err != nil {
		return nil, fmt.Errorf("%w; run kinit, or give a keytab", err)
	}
	return client, nil
}

// readKrb5Conf reads the first file in KRB5_CONFIG that exists.
func readKrb5Conf() (*krbconfig.Config, error) {
	var text []byte
	var err error
	for name := range strings.SplitSeq(cmp.Or(os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf"), string(os.PathListSeparator)) {
		if text, err = os.ReadFile(name); err == nil {
			break
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%w; set KRB5_CONFIG", err)
	}
	conf, err := krbconfig.NewFromString(string(text))
	if err != nil && !errors.As(err, new(krbconfig.UnsupportedDirective)) {
		return nil, fmt.Errorf("krb5.conf: %w", err)
	}
	return conf, nil
}

func keytabLogin(conf *krbconfig.Config, path, principal string) (*krb.Client, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	keys := keytab.New()
	// The parser's own errors quote the file, keys included.
	if keys.Unmarshal(data) != nil || len(keys.Entries) == 0 {
		return nil, fmt.Errorf("%s is not a keytab", path)
	}
	name, realm, _ := strings.Cut(principal, "@")
	for _, entry := range keys.Entries {
		entryName, entryRealm := strings.Join(entry.Principal.Components, "/"), entry.Principal.Realm
		if cmp.Or(name, entryName) != entryName || cmp.Or(realm, entryRealm) != entryRealm {
			continue
		}
		client := krb.NewWithKeytab(entryName, entryRealm, keys, conf, krb.DisablePAFXFAST(true))
		if err := client.Login(); err != nil {
			return nil, fmt.Errorf("%s@%s: %w", entryName, entryRealm, err)
		}
		return client, nil
	}
	return nil, fmt.Errorf("%s holds no key for %s", path, principal)
}

func cacheLogin(conf *krbconfig.Config) (*krb.Client, error) {
	path := cmp.Or(os.Getenv("KRB5CCNAME"), "/tmp/krb5cc_"+strconv.Itoa(os.Getuid()))
	if kind, rest, ok := strings.Cut(path, ":"); ok && len(kind) > 1 && !strings.Contains(kind, "/") {
		if kind != "FILE" {
			return nil, fmt.Errorf("a %s: ticket cache cannot be read: set KRB5CCNAME=FILE:/some/path", kind)
		}
		path = rest
	}
	cache, err := readTicketCache(path)
	if err != nil {
		return nil, err
	}
	for _, ticket := range cache.GetEntries() {
		if ticket.EndTime.After(time.Now()) {
			return krb.NewFromCCache(cache, conf, krb.DisablePAFXFAST(true))
		}
	}
	return nil, fmt.Errorf("the tickets in %s have expired", path)
}

func readTicketCache(path string) (cache *credentials.CCache, err error) {
	defer func() {
		if recover() != nil { // the parser runs off the end of a short file
			err = fmt.Errorf("the ticket cache %s is damaged", path)
		}
	}()
	if cache, err = credentials.LoadCCache(path); err != nil {
		return nil, fmt.Errorf("no ticket cache file: %w", err)
	}
	return cache, nil
}
