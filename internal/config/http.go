package config

// HTTP holds the settings of a hosted server.
type HTTP struct {
	Enabled         bool
	Addr            string
	TLSCert, TLSKey string
	AuthMode        string // token or oauth
	PublicURL       string
	TrustedOrigins  []string
	StateKey        string
	RateLimitRPS    float64
	RateLimitBurst  int
}
