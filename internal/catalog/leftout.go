package catalog

// LeftOut declares the operations of GitLab's description that have no row.
// A pattern is a regular expression over a route's shape, such as "GET /projects/{}/issues".
var LeftOut = []struct{ Pattern, Reason string }{}
