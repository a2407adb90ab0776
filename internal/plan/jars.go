package plan

import (
	"cmp"
	"io"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	"gochild/internal/fsys"
	"gochild/internal/jobjars"
)

const (
	// JobJar is the property that names a job's jar.
	JobJar = "mapreduce.job.jar"
	// trustJars skips the comparison of the job's classes with those of Hadoop's releases.
	trustJars = "gochild.jars.trusted"
)

// checkJars refuses a job whose own jars may give a stock class's name another meaning.
func (b *builder) checkJars() {
	if b.conf.Bool(trustJars, false) {
		return
	}
	used := b.examples()
	jars, complete, err := b.jobJars(len(used) > 0)
	if err != nil {
		b.refuse(JobJar, "cannot check the job's classes: %v", err)
		return
	}
	for _, jar := range jars {
		for _, group := range []jobjars.Group{jobjars.Engine, jobjars.Streaming} {
			if jar.Has(group) && !jar.Released(group) {
				b.refuse(JobJar, "%s holds classes in Hadoop's own packages, such as %s, and they are not those of a known release",
					jar.Name, jar.FirstClass(group))
			}
		}
		for _, codec := range jar.Codecs {
			if b.inMap && !strings.HasPrefix(codec, "org.apache.hadoop.io.compress.") {
				b.refuse(JobJar, "%s registers the codec %s", jar.Name, codec)
			}
		}
	}
	for _, s := range used {
		group := jobjars.GroupOf(s.class)
		holders := slices.DeleteFunc(slices.Clone(jars), func(jar *jobjars.Jar) bool { return !jar.Has(group) })
		if len(holders) == 0 && complete {
			b.refuse(s.property, "%s is not in the job's jars, so it cannot be compared with Hadoop's", s.class)
		} else if slices.ContainsFunc(holders, func(jar *jobjars.Jar) bool { return !jar.Released(group) }) {
			b.refuse(s.property, "the job's %s is not that of a known Hadoop release", s.class)
		}
	}
}

// examples returns the classes of Hadoop's examples that the plan relies on, each once.
func (b *builder) examples() (used []slot) {
	for _, s := range b.classes {
		if strings.HasPrefix(s.class, examples) && !slices.ContainsFunc(used, func(u slot) bool { return u.class == s.class }) {
			used = append(used, s)
		}
	}
	return used
}

// jobJars returns the job's own jars, and whether the one in mapreduce.job.jar is among them.
// Away from a cluster, that jar is fetched from another machine only if it is needed.
func (b *builder) jobJars(needed bool) (jars []*jobjars.Jar, complete bool, err error) {
	if b.OnCluster {
		jars, err = jobjars.InContainer(b.WorkDir, b.classPathLinks())
		return jars, true, err
	}
	for _, name := range b.conf.Strings("tmpjars") { // -libjars
		if local, ok := onThisMachine(name); ok {
			jar, err := jobjars.Open(local)
			if err != nil {
				return nil, false, err
			}
			jars = append(jars, jar)
		}
	}
	name := b.conf.Get(JobJar, "")
	var own []*jobjars.Jar
	if local, ok := onThisMachine(name); ok {
		own, err = readLocalJobJar(local)
	} else if name != "" && needed && b.Files != nil {
		own, err = readRemoteJobJar(b.Files, name)
	}
	return append(jars, own...), own != nil, err
}

// classPathLinks returns the names in the work directory of the cache entries that are on the class path.
func (b *builder) classPathLinks() []string {
	var links []string
	for _, kind := range []string{"files", "archives"} {
		for _, entry := range b.conf.Strings("mapreduce.job.classpath." + kind) {
			name := path.Base(entry)
			if name == "*" { // its files are linked one by one
				continue
			}
			for _, cached := range b.conf.Strings("mapreduce.job.cache." + kind) {
				if u, err := url.Parse(cached); err == nil && path.Base(u.Path) == name {
					links = append(links, cmp.Or(u.Fragment, name))
				}
			}
		}
	}
	return links
}

func onThisMachine(name string) (string, bool) {
	p, err := fsys.ParsePath(name)
	if err != nil || p.Scheme != "" && p.Scheme != "file" {
		return "", false
	}
	_, err = os.Stat(p.Name)
	return p.Name, err == nil
}

func readLocalJobJar(name string) ([]*jobjars.Jar, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() { // as a node manager unpacks it
		return jobjars.InContainer(name, []string{"classes", "lib"})
	}
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	return jobjars.JobJar(name, file, size)
}

func readRemoteJobJar(files *fsys.Files, name string) ([]*jobjars.Jar, error) {
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := jobjars.Buffer(file)
	if err != nil {
		return nil, err
	}
	return jobjars.JobJar(name, data, data.Size())
}
