// Package cloudclient calls a Cortex Cloud service for one device. It follows no
// redirect, and believes a reply only if it has the service's own form.
package cloudclient

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"cortex/internal/cloud/wire"
)

// ErrGone means that the service itself said that the tenant does not exist.
var ErrGone = errors.New("the cloud service no longer has this connection")

// errForeignReply covers a captive portal, a parked domain or a proxy's error
// page. Whatever its status, such a reply proves nothing about the tenant.
var errForeignReply = errors.New("the reply is not from a Cortex Cloud service")

// A Refusal is an error that the service explained.
type Refusal struct {
	Status int
	wire.Failure
}

func (r *Refusal) Error() string {
	// Quoted and cut, because it is a stranger's text on its way to a terminal or a model.
	return fmt.Sprintf("the cloud service answered %d: %.200q", r.Status, r.Failure.Error)
}

// An Item is a shared text or a proposal.
type Item struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

// A Client makes the device's calls for one tenant.
type Client struct {
	Origin string // as [wire.Origin] returns it
	Key    ed25519.PrivateKey
	RID    string // set by Register
}

// Register creates a tenant that belongs to the client's key.
func (c *Client) Register(ctx context.Context) error {
	request := wire.Registration{
		PublicKey:    c.Key.Public().(ed25519.PublicKey),
		RecoveryHash: wire.HashRecoveryCode(wire.RecoveryCode(c.Key)),
	}
	reply, err := call[wire.Registered](ctx, c, http.MethodPost, "/api/tenants", request, "rid")
	if err == nil && reply.RID == "" {
		return errForeignReply
	}
	c.RID = reply.RID
	return err
}

// Push replaces the tenant's export.
func (c *Client) Push(ctx context.Context, export wire.Export) error {
	reply, err := call[wire.Exported](ctx, c, http.MethodPut, c.path("/export"), export, "count")
	if err == nil && reply.Count != len(export.Items) {
		return fmt.Errorf("the cloud service holds %d items after being sent %d", reply.Count, len(export.Items))
	}
	return err
}

// Enroll makes a new link, and so revokes the last one and every grant.
func (c *Client) Enroll(ctx context.Context) (wire.Link, error) {
	link, err := call[wire.Link](ctx, c, http.MethodPost, c.path("/enroll"), struct{}{}, "mcp_url")
	if err != nil {
		return link, err
	}
	if u, err := url.Parse(link.MCPURL); err != nil || u.Host == "" || strings.ContainsFunc(link.MCPURL, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return wire.Link{}, errForeignReply
	}
	return link, nil
}

// Inbox returns the proposals that await review.
func (c *Client) Inbox(ctx context.Context) ([]Item, error) {
	reply, err := call[struct{ Items []Item }](ctx, c, http.MethodGet, c.path("/inbox"), nil, "items")
	return reply.Items, err
}

// Ack removes proposals from the inbox and says how many there were.
func (c *Client) Ack(ctx context.Context, ids []string) (int, error) {
	removed := 0
	for batch := range slices.Chunk(ids, 100) { // a full inbox's ids come close to wire.MaxBody
		reply, err := call[wire.Acked](ctx, c, http.MethodPost, c.path("/inbox/ack"), wire.Ack{IDs: batch}, "removed")
		if err != nil {
			return removed, err
		}
		removed += reply.Removed
	}
	return removed, nil
}

// Status returns what the service holds and what the assistant has read.
func (c *Client) Status(ctx context.Context) (wire.Status, error) {
	return call[wire.Status](ctx, c, http.MethodGet, c.path("/status"), nil, "shared")
}

// Delete removes the tenant.
func (c *Client) Delete(ctx context.Context) error {
	return deleted(call[wire.Deleted](ctx, c, http.MethodDelete, c.path(""), nil, "deleted"))
}

// Recover removes the tenant that a recovery code belongs to. It needs no key.
func Recover(ctx context.Context, origin, code string) error {
	return deleted(call[wire.Deleted](ctx, &Client{Origin: origin}, http.MethodPost, "/api/recover", wire.Recovery{Code: code}, "deleted"))
}

func deleted(reply wire.Deleted, err error) error {
	if err == nil && !reply.Deleted {
		return errForeignReply
	}
	return err
}

func (c *Client) path(operation string) string {
	return "/api/tenants/" + url.PathEscape(c.RID) + operation
}

// call makes one request. It believes a success only if the reply is a JSON
// object that has the field named proof.
func call[Reply any](ctx context.Context, c *Client, method, path string, request any, proof string) (reply Reply, err error) {
	status, body, err := c.roundTrip(ctx, method, path, request)
	if err != nil {
		return reply, err
	}
	if status == http.StatusOK || status == http.StatusCreated {
		var fields map[string]json.RawMessage
		if json.Unmarshal(body, &fields) != nil || fields[proof] == nil || string(fields[proof]) == "null" || json.Unmarshal(body, &reply) != nil {
			return reply, errForeignReply
		}
		return reply, nil
	}
	refusal := &Refusal{Status: status}
	switch {
	case status/100 == 3:
		return reply, fmt.Errorf("%s answered with a redirect, which is never followed", c.Origin)
	case json.Unmarshal(body, &refusal.Failure) != nil || refusal.Failure.Error == "":
		return reply, fmt.Errorf("%w (HTTP status %d)", errForeignReply, status)
	case status == http.StatusNotFound && c.RID != "" && refusal.Gone == c.RID:
		return reply, ErrGone
	}
	return reply, refusal
}

func (c *Client) roundTrip(ctx context.Context, method, path string, request any) (status int, reply []byte, err error) {
	var body []byte
	if request != nil {
		if body, err = json.Marshal(request); err != nil {
			return 0, nil, err
		}
	}
	r, err := http.NewRequestWithContext(ctx, method, c.Origin+path, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	r.Header.Set("Content-Type", "application/json")
	r.Close = true // an idle connection's buffers would keep exported text in RAM
	if c.Key != nil {
		wire.Sign(r, body, c.Key, time.Now())
	}
	client := http.Client{
		Timeout:       wire.Timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(r)
	if err != nil {
		// Unwrapped, because the outer error spells out the URL and with it the rid.
		return 0, nil, fmt.Errorf("cannot reach %s: %w", c.Origin, errors.Unwrap(err))
	}
	defer response.Body.Close()
	if reply, err = io.ReadAll(io.LimitReader(response.Body, wire.MaxExportBody)); err != nil {
		return 0, nil, fmt.Errorf("read the reply of %s: %w", c.Origin, err)
	}
	return response.StatusCode, reply, nil
}
