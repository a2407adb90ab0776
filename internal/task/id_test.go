package task

import "testing"

func FuzzParseID(f *testing.F) {
	f.Add("attempt_1700000000000_0001_m_000002_1000")
	f.Add("attempt_local_12345_r_1234567_0")
	f.Add("attempt_1_1_c_1_1")
	f.Fuzz(func(t *testing.T, name string) {
		if id, err := ParseID(name); err == nil {
			if again, err := ParseID(id.String()); err != nil || again != id {
				t.Errorf("%q became %q", name, id)
			}
		}
	})
}
