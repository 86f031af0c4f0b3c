package demo

import (
	"slices"
	"strconv"
	"strings"
)

func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// where returns a new list of the items to keep.
func where[T any](items []T, keep func(T) bool) []T {
	kept := []T{}
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// holding returns a test for a field's value. It compares ids as numbers, which matters in long tables.
func holding(key, value string) func(object) bool {
	number, err := strconv.Atoi(value)
	return func(o object) bool {
		field := o.get(key)
		if n, ok := field.(int); ok {
			return err == nil && n == number
		}
		return text(field) == value
	}
}

func having(items []object, key, value string) []object { return where(items, holding(key, value)) }

// gather joins one table of several owners.
func gather(owners []object, table string) []object {
	all := []object{}
	for _, owner := range owners {
		all = append(all, owner.list(table)...)
	}
	return all
}

func reversed[T any](items []T) []T {
	copied := append([]T{}, items...)
	slices.Reverse(copied)
	return copied
}

func first(items []object) object {
	if len(items) == 0 {
		return nil
	}
	return items[0]
}

// find returns the first item that has value under one of the space-separated keys, or nil.
func find(items []object, keys, value string) object {
	for key := range strings.FieldsSeq(keys) {
		i := slices.IndexFunc(items, holding(key, value))
		if i >= 0 {
			return items[i]
		}
	}
	return nil
}

// must is find, and answers 404 if there is no such item.
func must(items []object, keys, value, noun string) object {
	found := find(items, keys, value)
	if found == nil {
		panic(notFound(noun))
	}
	return found
}
