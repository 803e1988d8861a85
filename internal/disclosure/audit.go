package disclosure

import (
	"fmt"
	"strings"
	"time"
)

const (
	// MaxAuditRecords is how many records a tenant keeps, about 10 MiB.
	MaxAuditRecords = 50_000
	// auditRotation is how many of the oldest are dropped at a time.
	auditRotation = 500
)

// A Record is the audit of one tool call. It never holds a query or a text.
type Record struct {
	Time    time.Time `json:"ts"`
	Method  string    `json:"method"`
	Client  string    `json:"client"` // a grant's id, or "static"
	Tool    string    `json:"tool"`
	Results int       `json:"n_results"`
	Items   []string  `json:"memory_ids"`
	Bytes   int       `json:"bytes"`
	Outcome string    `json:"outcome"`
}

// record writes the audit record of the call that was just charged.
func (tx *Tx) record(r Record) error {
	seq := tx.row.auditSeq
	if seq%auditRotation == 0 {
		if err := tx.Exec(`DELETE FROM audit WHERE tenant = $1 AND seq < $2`, tx.tenant, seq+auditRotation-MaxAuditRecords); err != nil {
			return err
		}
	}
	return tx.Exec(`INSERT INTO audit (tenant, seq, at_ms, client, tool, items, bytes, outcome) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		tx.tenant, seq, tx.Now().UnixMilli(), r.Client, r.Tool, strings.Join(r.Items, " "), r.Bytes, r.Outcome)
}

// Audit returns the retained records from since on, oldest first.
func (tx *Tx) Audit(since time.Time) ([]Record, error) {
	records, err := Collect(tx.SQL, func(row Row) (Record, error) {
		r := Record{Method: "tools/call"}
		var at int64
		var items string
		err := row.Scan(&at, &r.Client, &r.Tool, &items, &r.Bytes, &r.Outcome)
		r.Time, r.Items = time.UnixMilli(at).UTC(), strings.Fields(items)
		r.Results = len(r.Items)
		return r, err
	}, `SELECT at_ms, client, tool, items, bytes, outcome FROM audit WHERE tenant = $1 AND at_ms >= $2 ORDER BY seq`, tx.tenant, since.UnixMilli())
	if err != nil {
		return nil, fmt.Errorf("reading the audit: %w", err)
	}
	return records, nil
}
