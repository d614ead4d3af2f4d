package httpapi

import (
	"io"
	"net"
	"sync"
	"time"
)

// lingerLimit is how long a client that is still sending has to read its answer.
const lingerLimit = time.Second

// conn is a client's connection, as fasthttp sees it.
type conn struct {
	// Conn is the socket, or TLS on it.
	net.Conn
	// request is the one under way.
	request Request
	// muted drops what fasthttp writes, when the answer is to come from elsewhere.
	muted bool
	// buffered is what fasthttp has in a buffer of usualHeaderBytes, and unread is what
	// it is given before anything new.
	buffered, unread []byte

	mu sync.Mutex
	// idleSince is zero while a request is under way.
	idleSince time.Time
}

func newConn(socket net.Conn) *conn { return &conn{Conn: socket, idleSince: time.Now()} }

func (c *conn) Read(p []byte) (int, error) {
	if len(c.unread) > 0 {
		n := copy(p, c.unread)
		c.unread = c.unread[n:]
		return n, nil
	}
	n, err := c.Conn.Read(p)
	// A bufio.Reader offers the free end of its buffer, so it still holds the rest.
	if held := usualHeaderBytes - len(p); held >= 0 {
		kept := c.buffered[max(0, len(c.buffered)-held):]
		c.buffered = append(append(c.buffered[:0], kept...), p[:n]...)
	}
	return n, err
}

// rewind goes back to the start of the headers that filled the buffer.
func (c *conn) rewind() { c.unread, c.buffered, c.muted = c.buffered, nil, false }

func (c *conn) Write(p []byte) (int, error) {
	if c.muted {
		return len(p), nil
	}
	return c.Conn.Write(p)
}

// Close leaves that to hangUp, since fasthttp may be given the connection twice.
func (*conn) Close() error { return nil }

// hangUp closes the connection. To close with input unread would reset it, and the
// client could lose the answer that it has been sent.
func (c *conn) hangUp() {
	half, ok := c.Conn.(interface{ CloseWrite() error })
	if ok && !c.muted && c.idleSince.IsZero() && half.CloseWrite() == nil {
		_ = c.SetReadDeadline(time.Now().Add(lingerLimit))
		_, _ = io.Copy(io.Discard, c.Conn)
	}
	_ = c.Conn.Close()
}

func (c *conn) setIdleSince(t time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.idleSince = t
}

// endIfIdleSince makes the wait for a request fail. It never cuts one that has just
// begun, because fasthttp sets a new deadline after it has reported the beginning.
func (c *conn) endIfIdleSince(t time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.idleSince.IsZero() && c.idleSince.Before(t) {
		_ = c.SetReadDeadline(t)
	}
}
