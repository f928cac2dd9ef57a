// Package repotest holds the tests that concern the repository as a whole: its
// docs and what its packages import.
package repotest
