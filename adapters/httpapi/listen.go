package httpapi

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/net/netutil"

	"orderd/adapters/config"
)

const (
	maxHeaderBytes = 32 << 10
	// drainTimeout is how long a stop waits for requests under way.
	drainTimeout = 15 * time.Second
)

// Listen opens the configured address, with its connection limit and TLS.
func Listen(ctx context.Context, settings config.HTTP) (net.Listener, error) {
	if err := settings.CheckExposure(); err != nil {
		return nil, err
	}
	var certificates []tls.Certificate
	if settings.TLS.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(settings.TLS.CertFile, settings.TLS.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("http.tls: %w", err)
		}
		certificates = append(certificates, certificate)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", settings.Listen)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	listener = netutil.LimitListener(listener, settings.MaxConnections)
	if certificates != nil {
		listener = tls.NewListener(listener, &tls.Config{Certificates: certificates, MinVersion: tls.VersionTLS12})
	}
	return listener, nil
}

// Serve answers requests until ctx ends, and then those under way. Their contexts
// end with ctx, which stops streams and reads; commands run to their end.
func (s *Server) Serve(ctx context.Context, listener net.Listener, log *slog.Logger) error {
	ctx = withRoom(ctx, s.settings.MaxConnections)
	connections := &connections{limit: s.settings.MaxConnections}
	server := &http.Server{
		Handler:        connections.thinOut(s),
		ConnState:      connections.track,
		ReadTimeout:    s.settings.ReadTimeout,
		WriteTimeout:   s.settings.WriteTimeout,
		IdleTimeout:    s.settings.IdleTimeout,
		MaxHeaderBytes: maxHeaderBytes,
		ErrorLog:       slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		BaseContext:    func(net.Listener) context.Context { return ctx },
	}
	go connections.closeIdleWhileFull(ctx)
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if server.Shutdown(draining) != nil {
		log.Warn("closing connections whose requests did not finish", "waited", drainTimeout)
		return server.Close()
	}
	return nil
}
