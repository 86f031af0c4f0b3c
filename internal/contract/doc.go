// Package contract holds the tests that keep every row of the catalog true to
// GitLab's API description and to the public interface. It has no code of its own.
package contract
