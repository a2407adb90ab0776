package main

import (
	"strings"
	"testing"

	"gochild/mapred"
	"gochild/mapred/mapredtest"
)

func table(name string, rows ...string) (in mapredtest.Input[mapred.Text, mapred.Text]) {
	for _, row := range rows {
		id, rest, _ := strings.Cut(row, " ")
		in.Pairs = append(in.Pairs, mapredtest.Pair[mapred.Text, mapred.Text]{Key: mapred.Text(id), Value: mapred.Text(rest)})
	}
	return in.Named(name)
}

func TestNamesEachOrder(t *testing.T) {
	result := mapredtest.Run(t, job,
		table("orders/monday", "1 tea", "10 jam", "7 ink", "1 oats"),
		table("customers/all", "1 north", "10 south", "2 west"))
	if got, want := result.String(), "1\tnorth\ttea\n1\tnorth\toats\n10\tsouth\tjam\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := result.Counters["Join"]["Orders with no customer"]; got != 1 {
		t.Errorf("counted %d orders with no customer", got)
	}
}
