package javaregex

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// maxWork bounds the steps that building an automaton may take, and so its size.
const maxWork = 1 << 20

// automaton is a deterministic form of a program. Package regexp has none, and is no faster than
// Java without one. A state stands for the program's live threads, in their order of preference.
type automaton struct {
	// classStarts cut the characters into classes that the program cannot tell apart.
	classStarts []rune
	asciiClass  [utf8.RuneSelf]int32
	// table has a row for each state: its flags, then the next row for each class. Row 0 is dead.
	table           []int32
	atStart, inside int32
	// opens says whether a match inside the text can start with a byte.
	opens [256]bool
}

// The flags of a state.
const (
	accepts = 1 << iota
	acceptsAtEnd
)

// find returns the first match that starts at from or later. It is empty if there is none.
func (a *automaton) find(text []byte, from int) (start, end int) {
	if from == 0 {
		if end = a.match(text, 0, a.atStart); end > 0 {
			return 0, end
		}
		from = 1
	}
	for start = from; start < len(text); start++ {
		if a.opens[text[start]] {
			if end = a.match(text, start, a.inside); end > 0 {
				return start, end
			}
		}
	}
	return 0, 0
}

// match returns the end of the match that starts at i, or 0.
func (a *automaton) match(text []byte, i int, state int32) (end int) {
	table := a.table
	for i < len(text) {
		var class int32
		if c := text[i]; c < utf8.RuneSelf {
			class = a.asciiClass[c]
			i++
		} else {
			r, size := utf8.DecodeRune(text[i:])
			class = a.classOf(r)
			i += size
		}
		if state = table[state+class]; state == 0 {
			return end
		}
		if table[state]&accepts != 0 {
			end = i
		}
	}
	if table[state]&acceptsAtEnd != 0 {
		return i
	}
	return end
}

// classOf counts from 1, and so is a column of the table.
func (a *automaton) classOf(r rune) int32 {
	class, _ := slices.BinarySearch(a.classStarts, r+1)
	return int32(class)
}

// newAutomaton returns nil if it takes too much work.
func newAutomaton(program *syntax.Prog) *automaton {
	a := &automaton{classStarts: classStarts(program)}
	for r := range rune(utf8.RuneSelf) {
		a.asciiClass[r] = a.classOf(r)
	}
	b := builder{program: program, width: 1 + len(a.classStarts), rows: map[string]int32{}}
	b.row(nil)
	start := []uint32{uint32(program.Start)}
	a.atStart, a.inside = b.row(b.follow(start, syntax.EmptyBeginText)), b.row(b.follow(start, 0))
	for len(a.table) < len(b.states)*b.width { // each row may add states
		threads := b.states[len(a.table)/b.width]
		var flags int32
		if b.hasMatch(threads) {
			flags = accepts
		} else if b.hasMatch(b.follow(threads, syntax.EmptyEndText)) {
			flags = acceptsAtEnd
		}
		a.table = append(a.table, flags)
		for _, r := range a.classStarts {
			a.table = append(a.table, b.row(b.step(threads, r)))
			if b.work += len(program.Inst); b.work > maxWork {
				return nil
			}
		}
	}
	for c := range byte(utf8.RuneSelf) {
		a.opens[c] = a.table[a.inside+a.asciiClass[c]] != 0
		a.opens[c+utf8.RuneSelf] = utf8.RuneStart(c + utf8.RuneSelf)
	}
	return a
}

func classStarts(program *syntax.Prog) []rune {
	starts := []rune{0, '\n', '\n' + 1}
	for _, inst := range program.Inst {
		for _, r := range inst.Rune {
			starts = append(starts, r, r+1)
			// The parser turns [Aa] into a letter that folds.
			if folded := unicode.SimpleFold(r); len(inst.Rune) == 1 {
				starts = append(starts, folded, folded+1)
			}
		}
	}
	slices.Sort(starts)
	return slices.Compact(starts)
}

type builder struct {
	program     *syntax.Prog
	width, work int
	states      [][]uint32
	rows        map[string]int32
}

func (b *builder) row(threads []uint32) int32 {
	name := fmt.Sprint(threads)
	row, known := b.rows[name]
	if !known {
		row = int32(len(b.states) * b.width)
		b.rows[name], b.states = row, append(b.states, threads)
	}
	return row
}

func (b *builder) step(threads []uint32, r rune) []uint32 {
	var next []uint32
	for _, pc := range threads {
		if inst := &b.program.Inst[pc]; inst.MatchRune(r) {
			next = append(next, inst.Out)
		}
	}
	return b.follow(next, 0)
}

// follow runs threads until each needs a character or the end of the text. A match drops all the
// threads after it, which Java would never try.
func (b *builder) follow(threads []uint32, holds syntax.EmptyOp) (waiting []uint32) {
	seen := make([]bool, len(b.program.Inst))
	var visit func(pc uint32)
	visit = func(pc uint32) {
		if seen[pc] || b.hasMatch(waiting) {
			return
		}
		seen[pc] = true
		inst := &b.program.Inst[pc]
		isAnchor := inst.Op == syntax.InstEmptyWidth
		switch {
		case inst.Op == syntax.InstAlt:
			visit(inst.Out)
			visit(inst.Arg)
		case inst.Op == syntax.InstCapture || inst.Op == syntax.InstNop || isAnchor && syntax.EmptyOp(inst.Arg) == holds:
			visit(inst.Out)
		case !isAnchor || syntax.EmptyOp(inst.Arg) == syntax.EmptyEndText:
			waiting = append(waiting, pc)
		}
	}
	for _, pc := range threads {
		visit(pc)
	}
	return waiting
}

func (b *builder) hasMatch(threads []uint32) bool {
	return len(threads) > 0 && b.program.Inst[threads[len(threads)-1]].Op == syntax.InstMatch
}
