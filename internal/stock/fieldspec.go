package stock

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// maxSelectedFields bounds what a range such as 0-2000000000 expands to.
const maxSelectedFields = 1 << 16

// fieldList names fields by their numbers, which count from 0.
type fieldList struct {
	listed []int
	// allFrom adds that field and the ones after it, unless it is negative.
	allFrom int
}

func (l fieldList) empty() bool { return len(l.listed) == 0 && l.allFrom < 0 }

// parseFieldSpec reads a spec such as "4,3,0-2:5,7-", as FieldSelectionHelper does.
func parseFieldSpec(spec string) (key, value fieldList, err error) {
	keySpec, rest, _ := strings.Cut(spec, ":")
	valueSpec, _, _ := strings.Cut(rest, ":")
	key, keyErr := parseFieldList(keySpec)
	value, valueErr := parseFieldList(valueSpec)
	key.allFrom = -1 // Java drops the key's open range
	return key, value, cmp.Or(keyErr, valueErr)
}

func parseFieldList(spec string) (fieldList, error) {
	list := fieldList{allFrom: -1}
	for item := range strings.FieldsFuncSeq(spec, func(r rune) bool { return r == ',' }) {
		firstText, lastText, isRange := strings.Cut(item, "-")
		firstText = cmp.Or(firstText, "0")
		first, firstErr := strconv.ParseInt(firstText, 10, 32)
		last, lastErr := strconv.ParseInt(cmp.Or(lastText, firstText), 10, 32)
		switch {
		case errors.Join(firstErr, lastErr) != nil:
			return list, fmt.Errorf("%.40q is neither a field number nor a range", item)
		case isRange && lastText == "":
			list.allFrom = int(first)
			continue
		case int64(len(list.listed))+last-first >= maxSelectedFields:
			return list, fmt.Errorf("lists more than %d fields", maxSelectedFields)
		}
		for field := first; field <= last; field++ {
			list.listed = append(list.listed, int(field))
		}
	}
	return list, nil
}
