package shape

import (
	"cmp"
	"slices"
)

// groupBy splits items by key, in order of first appearance.
func groupBy[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, ok := index[k]; !ok {
			index[k], groups = len(groups), append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], item)
	}
	return groups
}

// largest returns the first of the largest groups, or nil.
func largest[T any](groups [][]T) []T {
	return slices.MaxFunc(append(groups, nil), func(a, b []T) int { return len(a) - len(b) })
}

func filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func each[T, U any](items []T, get func(T) U) (all []U) {
	for _, item := range items {
		all = append(all, get(item))
	}
	return all
}

func set[T comparable](items []T) map[T]bool {
	all := map[T]bool{}
	for _, item := range items {
		all[item] = true
	}
	return all
}

// unique returns each item once, in order.
func unique[T cmp.Ordered](items []T) []T { return slices.Compact(slices.Sorted(slices.Values(items))) }

func count[T any](items []T, wanted func(T) bool) int { return len(filter(items, wanted)) }

// distinct counts the values that key takes.
func distinct[T any, K comparable](items []T, key func(T) K) int { return len(set(each(items, key))) }

// bonus returns points if they are earned.
func bonus(earned bool, points int) int {
	if earned {
		return points
	}
	return 0
}

// most reports whether n is nearly all of total. A few strays must not hide a shape.
func most(n, total int) bool { return n*10 >= total*9 }
