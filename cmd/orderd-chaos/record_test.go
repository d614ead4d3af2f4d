//go:build linux

package chaos

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

type verb string

const (
	stock     verb = "stock"
	adjust    verb = "adjust"
	place     verb = "place"
	pay       verb = "pay"
	cancel    verb = "cancel"
	readOrder verb = "read order"
	readStock verb = "read stock"
	// expire is not sent by clients. It stands for the daemons' timers.
	expire verb = "expire"
)

// command concerns one SKU. Its ID is unique in the run, and shows in the event that
// it causes: as the order's ID, the payment's, the adjustment's or a cancel's reason.
type command struct {
	verb                 verb
	id, shop, sku, order string
	qty                  int
	ttl                  time.Duration
}

type request struct{ method, path, body string }

func (c command) request() request {
	switch c.verb {
	case stock:
		return request{http.MethodPut, "/stock/" + c.sku, fmt.Sprintf(`{"id":%q,"on_hand":%d}`, c.id, c.qty)}
	case adjust:
		return request{http.MethodPost, "/stock/" + c.sku + "/adjust", fmt.Sprintf(`{"id":%q,"delta":%d}`, c.id, c.qty)}
	case place:
		return request{http.MethodPost, "/orders", fmt.Sprintf(`{"id":%q,"ttl":%q,"lines":[{"sku":%q,"qty":%d}]}`, c.id, c.ttl, c.sku, c.qty)}
	case pay:
		return request{http.MethodPost, "/orders/" + c.order + "/pay", fmt.Sprintf(`{"payment_id":%q}`, c.id)}
	case cancel:
		return request{http.MethodPost, "/orders/" + c.order + "/cancel", fmt.Sprintf(`{"reason":%q}`, c.id)}
	case readOrder:
		return request{http.MethodGet, "/orders/" + c.order, ""}
	default:
		return request{http.MethodGet, "/stock/" + c.sku, ""}
	}
}

type levels struct {
	OnHand   int `json:"on_hand"`
	Reserved int `json:"reserved"`
	Sold     int `json:"sold"`
}

func (l levels) free() int { return l.OnHand - l.Reserved - l.Sold }

// reply is what the checks need of an answer. It is zero if none came.
type reply struct {
	Status int
	// Word is a refusal's code, or an order's status.
	Word  string
	Stock levels
}

// unknown says that the command may have taken effect, or may yet.
func (r reply) unknown() bool { return r.Status == 0 || r.Word == "unavailable" }

// untried says that the daemon promised not to carry the command out.
func (r reply) untried() bool { return r.Word == "overloaded" }

func (r reply) succeeded() bool { return r.Status == http.StatusOK || r.Status == http.StatusCreated }

// attempt is one sending of a command. Times count from the start of the run.
type attempt struct {
	command
	reply
	sent, answered time.Duration
}

// record sends commands and keeps every attempt. The attempts at one command are
// made one after another, and kept in that order.
type record struct {
	start time.Time
	ids   atomic.Int64

	mu       sync.Mutex
	attempts []attempt
}

func newRecord() *record { return &record{start: time.Now()} }

func (r *record) newID() string { return fmt.Sprint("c", r.ids.Add(1)) }

// stocking returns a command that makes a new SKU.
func (r *record) stocking(shop string, units int) command {
	id := r.newID()
	return command{verb: stock, id: id, shop: shop, sku: "sku-" + id, qty: units}
}

func (r *record) send(d *daemon, c command, timeout time.Duration) reply {
	a := attempt{command: c, sent: time.Since(r.start)}
	status, body, err := d.call(c.shop, c.request(), timeout)
	if errors.Is(err, errNotListening) {
		return reply{}
	}
	if a.answered = time.Since(r.start); err == nil {
		a.reply = parseReply(status, body)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.attempts = append(r.attempts, a)
	return a.reply
}

func (r *record) all() []attempt {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.attempts)
}

// parseReply leaves a body that it cannot read for the model to reject.
func parseReply(status int, body []byte) reply {
	if status >= http.StatusBadRequest {
		var problem struct{ Code string }
		_ = json.Unmarshal(body, &problem)
		return reply{Status: status, Word: problem.Code}
	}
	var result struct {
		Status string
		levels
	}
	_ = json.Unmarshal(body, &result)
	return reply{Status: status, Word: result.Status, Stock: result.levels}
}

var (
	httpClient      = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 32}}
	errNotListening = errors.New("the daemon is not listening")
)

func (d *daemon) call(shop string, r request, timeout time.Duration) (status int, body []byte, err error) {
	url := d.log.currentURL()
	if url == "" {
		return 0, nil, errNotListening
	}
	ctx, giveUp := context.WithTimeout(context.Background(), timeout)
	defer giveUp()
	sending, err := http.NewRequestWithContext(ctx, r.method, url+"/shops/"+shop+"/v1"+r.path, strings.NewReader(r.body))
	if err != nil {
		return 0, nil, err
	}
	response, err := httpClient.Do(sending)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	return response.StatusCode, body, err
}
