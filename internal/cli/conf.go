package cli

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"gochild/internal/plan"
	"gochild/jobconf"
)

// confOptions are the options that say where a command's configuration comes from.
type confOptions struct {
	file    string
	defines []string
}

func (o *confOptions) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.file, "conf", "", "the configuration `file`, read over the site files in $HADOOP_CONF_DIR")
	cmd.Flags().StringArrayVarP(&o.defines, "define", "D", nil, "set a property, as `key=value`; may be repeated")
	_ = cmd.MarkFlagFilename("conf", "xml")
}

func (o *confOptions) load() (*jobconf.Conf, error) {
	for _, define := range o.defines {
		if name, _, ok := strings.Cut(define, "="); !ok || name == "" {
			return nil, usageErrorf("-D needs key=value, not %q", define)
		}
	}
	conf, err := loadConf(o.file)
	if err != nil {
		return nil, err
	}
	conf.Define(o.defines...)
	return conf, nil
}

// loadConf reads the site files, and then file unless that is "".
func loadConf(file string) (*jobconf.Conf, error) {
	siteDirs := filepath.SplitList(os.Getenv("HADOOP_CONF_DIR"))
	if file == "" {
		return jobconf.LoadSite(siteDirs)
	}
	conf, err := jobconf.LoadSite(siteDirs, file)
	if err != nil {
		return nil, err
	}
	// A job's staging folder goes when the job ends, so a copy of its jar may lie beside the job.xml.
	if jar := conf.Get(plan.JobJar, ""); filepath.Base(jar) == "job.jar" && !exists(jar) {
		if beside, err := filepath.Abs(filepath.Join(filepath.Dir(file), "job.jar")); err == nil && exists(beside) {
			conf.Set(plan.JobJar, beside)
		}
	}
	return conf, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
