package gitlab

import "errors"

// IsTooLarge reports whether an answer was refused for its size. The same data may be had as a stream.
func IsTooLarge(err error) bool { return errors.Is(err, errTooLarge) }
