package oracle

import (
	"fmt"
	"strconv"
)

// Verdict says how gochild's output stands to Java's.
type Verdict string

// The verdicts. SameRecords allows for the order of equal keys, for compression and
// encryption, and for the batches that a combiner saw.
const (
	Identical   Verdict = "identical"
	SameRecords Verdict = "the same records"
	Different   Verdict = "different"
)

// Comparison is a verdict, with the place of the first difference if there is one.
type Comparison struct {
	Verdict Verdict
	Where   string
}

// CompareOutputs compares two map outputs with Hadoop's reader and the job's own comparator.
// Java's counters tell whether they must first be combined once more.
func (s *Server) CompareOutputs(job Job, javaDir, ourDir string, java Counters) (Comparison, error) {
	return s.compare("OracleCompare", job.Args("java="+javaDir, "ours="+ourDir, "combine="+strconv.FormatBool(java.CombinedInBatches())))
}

// CompareParts compares two folders of part files.
func (s *Server) CompareParts(job Job, javaDir, ourDir string) (Comparison, error) {
	return s.compare("OracleParts", job.Args("java="+javaDir, "ours="+ourDir))
}

func (s *Server) compare(class string, args []string) (Comparison, error) {
	stdout, _, err := s.Call(javaPackage+class, nil, args...)
	if err != nil {
		return Comparison{}, fmt.Errorf("comparing the outputs in Java: %w", err)
	}
	fields, err := SplitFields(stdout)
	if err != nil || len(fields) != 2 {
		return Comparison{}, fmt.Errorf("%s printed %q, not a verdict", class, stdout)
	}
	return Comparison{Verdict(fields[0]), string(fields[1])}, nil
}
