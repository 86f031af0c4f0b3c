package gitlab

import (
	"context"
	"errors"
)

type noResendKey struct{}

// WithoutResending marks requests whose body goes stale. Where one would be sent again after a pause, it fails
// after that pause, with an error that IsRepeatable.
func WithoutResending(ctx context.Context) context.Context {
	return context.WithValue(ctx, noResendKey{}, true)
}

type repeatableError struct{ error }

func (e repeatableError) Unwrap() error { return e.error }

// CheckResend returns nil if a request that failed with cause may be sent again as it is.
func CheckResend(ctx context.Context, cause error) error {
	if ctx.Value(noResendKey{}) == nil {
		return nil
	}
	return repeatableError{cause}
}

// IsRepeatable reports whether GitLab did nothing, and may now take the request if it is built anew.
func IsRepeatable(err error) bool { return errors.As(err, new(repeatableError)) }
