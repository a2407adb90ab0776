package fsys

import (
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"gochild/jobconf"
)

// umask reads the job's umask as UmaskParser does: octal, or clauses such as u=rwx,g=rx,o= that name what is allowed.
func umask(conf *jobconf.Conf) (fs.FileMode, error) {
	const property = "fs.permissions.umask-mode"
	text := conf.Trimmed(property, "022")
	if octal, err := strconv.ParseUint(strings.TrimPrefix(text, "+"), 8, 9); err == nil {
		return fs.FileMode(octal), nil
	}
	var allowed fs.FileMode
	for clause := range strings.SplitSeq(text, ",") {
		clause = strings.TrimSpace(clause)
		i := strings.IndexAny(clause, "=+")
		if i < 0 || strings.Trim(clause[:i], "ugoa") != "" || strings.Trim(clause[i+1:], "rwx") != "" {
			return 0, fmt.Errorf("%s: %q is not a umask such as 022 or u=rwx,g=rx,o=", property, text)
		}
		for user, who := range []string{"ua", "ga", "oa"} {
			for right, letter := range "rwx" {
				if (i == 0 || strings.ContainsAny(clause[:i], who)) && strings.ContainsRune(clause[i+1:], letter) {
					allowed |= 0o400 >> (3*user + right)
				}
			}
		}
	}
	return 0o777 &^ allowed, nil
}
