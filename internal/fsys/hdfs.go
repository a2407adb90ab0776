package fsys

import "gochild/internal/handover"

func (f *Files) newHDFS(root Path) (system, error) {
	return nil, handover.Because("", "%s: HDFS is not supported", root)
}

func (f *Files) userName() (string, error) { return f.options.User, nil }
