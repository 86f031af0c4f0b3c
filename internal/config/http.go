package config

// HTTP holds the settings of a hosted server.
type HTTP struct {
	Enabled         bool
	Addr            string
	TLSCert, TLSKey string
	AuthMode        string // token or oauth
	PublicURL       string
	TrustedOrigins  []string
	StateKey        string // one key, or several with commas between them while they are rotated
	RateLimitRPS    float64
	RateLimitBurst  int

	// With a GitLab application's id, the server signs users in itself.
	OAuthClientID     string
	OAuthClientSecret string
	OAuthOffline      bool // the server cannot reach the internet to fetch clients' metadata documents
}
