package release

import (
	"path/filepath"
	"testing"

	"gochild/internal/testenv"
)

func TestTheExamplesRunLocally(t *testing.T) {
	for name, example := range map[string]struct{ commands, want string }{
		"wordcount": {`"$1" run -input "$2/examples/data/lines.txt" -output out`, sampleCounts},
		"secondarysort": {
			`printf 'b 7\r\na -3\r\na 10' >one; echo 'a 9' | gzip >two.gz; "$1" run -input one two.gz -output out -numReduceTasks 2`,
			"a\t1\t10\na\t2\t9\na\t3\t-3\nb\t1\t7\n",
		},
		"join": {
			`mkdir people orders; printf '1\tnorth\n2\twest\n' >people/all; printf '2\ttea\n7\tink\n1\tjam\n' >orders/all
			"$1" run -D join.customers=people -input people -input orders -output out`,
			"1\tnorth\tjam\n2\twest\ttea\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			binary, err := testenv.Build(t.Context(), filepath.Join("examples", name), t.TempDir())
			if err != nil {
				t.Fatal(err)
			}
			if got := shell(t, t.TempDir(), example.commands+"\ncat out/_SUCCESS out/part-*", binary, testenv.Root()); got != example.want {
				t.Errorf("got %q, want %q", got, example.want)
			}
		})
	}
}
