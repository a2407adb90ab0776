package javaregex

import (
	"regexp/syntax"
	"slices"
	"strings"
)

func anywhere(re *syntax.Regexp, is func(*syntax.Regexp) bool) bool {
	return is(re) || slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return anywhere(sub, is) })
}

func isLiteral(re *syntax.Regexp) bool {
	return re.Op == syntax.OpLiteral && re.Flags&syntax.FoldCase == 0
}

func isRepetition(re *syntax.Regexp) bool {
	return re.Op == syntax.OpStar || re.Op == syntax.OpPlus || re.Op == syntax.OpQuest || re.Op == syntax.OpRepeat
}

// isSequence says that each match of re holds one match of each of its parts.
func isSequence(re *syntax.Regexp) bool { return re.Op == syntax.OpConcat || re.Op == syntax.OpCapture }

func matchesEmpty(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return false
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !matchesEmpty(sub) })
	case syntax.OpAlternate:
		return slices.ContainsFunc(re.Sub, matchesEmpty)
	case syntax.OpRepeat:
		return re.Min == 0 || matchesEmpty(re.Sub[0])
	}
	return true
}

func matchesLineEnd(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpLiteral:
		return strings.ContainsAny(string(re.Rune), lineEnds)
	case syntax.OpCharClass:
		class := syntax.Inst{Op: syntax.InstRune, Rune: re.Rune}
		return strings.ContainsFunc(lineEnds, class.MatchRune)
	}
	return re.Op == syntax.OpAnyChar || re.Op == syntax.OpAnyCharNotNL
}

func alwaysCaptures(re *syntax.Regexp, group int) bool {
	if re.Op == syntax.OpCapture && re.Cap == group {
		return true
	}
	return isSequence(re) && slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return alwaysCaptures(sub, group) })
}

func requiredText(re *syntax.Regexp) []byte {
	if isLiteral(re) {
		return []byte(string(re.Rune))
	}
	var longest []byte
	if isSequence(re) {
		for _, sub := range re.Sub {
			if text := requiredText(sub); len(text) > len(longest) {
				longest = text
			}
		}
	}
	return longest
}

// margins returns how many characters of each match lie before and after a group that always
// captures, unless those numbers vary.
func margins(re *syntax.Regexp, group int) (before, after int, fixed bool) {
	if group == 0 || re.Op == syntax.OpCapture && re.Cap == group {
		return 0, 0, true
	}
	i := slices.IndexFunc(re.Sub, func(sub *syntax.Regexp) bool { return alwaysCaptures(sub, group) })
	before, after, fixed = margins(re.Sub[i], group)
	left, leftFixed := fixedLength(re.Sub[:i])
	right, rightFixed := fixedLength(re.Sub[i+1:])
	return before + left, after + right, fixed && leftFixed && rightFixed
}

func fixedLength(sequence []*syntax.Regexp) (length int, fixed bool) {
	for _, re := range sequence {
		inner, innerFixed := fixedLength(re.Sub)
		switch {
		case re.Op == syntax.OpLiteral:
			length += len(re.Rune)
		case re.Op == syntax.OpCharClass:
			length++
		case re.Op == syntax.OpBeginText || re.Op == syntax.OpEndText:
		case innerFixed && isSequence(re):
			length += inner
		case innerFixed && re.Op == syntax.OpRepeat && re.Min == re.Max:
			length += inner * re.Min
		default:
			return 0, false
		}
	}
	return length, true
}
