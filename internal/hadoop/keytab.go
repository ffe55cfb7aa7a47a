package hadoop

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/jcmturner/gokrb5/v8/keytab"

	"streamjoin/internal/usage"
)

// keytabEnv returns the variables that make Hadoop's UserGroupInformation log in
// with a keytab. It needs the principal spelled out.
func keytabEnv(path, principal string) ([]string, error) {
	if path == "" && principal != "" {
		return nil, usage.Errorf("--principal needs --keytab")
	} else if path == "" {
		return nil, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("--keytab: %w", err)
	}
	keys := keytab.New()
	// The parser's own errors quote the file, keys included.
	if keys.Unmarshal(data) != nil || len(keys.Entries) == 0 {
		return nil, fmt.Errorf("%s is not a keytab", path)
	}
	for _, entry := range keys.Entries {
		full := entry.Principal.String()
		if wanted := cmp.Or(principal, full); wanted == full || strings.HasPrefix(full, wanted+"@") {
			absolute, err := filepath.Abs(path)
			return []string{"KRB5KEYTAB=" + absolute, "KRB5PRINCIPAL=" + full}, err
		}
	}
	return nil, fmt.Errorf("%s holds no key for %s", path, principal)
}
