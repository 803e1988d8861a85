package cloud

import (
	"context"
	"net/http"
	"time"

	"cortex/internal/cloud/wire"
	"cortex/internal/disclosure"
)

func (s *Server) replaceExport(ctx context.Context, tenant *disclosure.Tenant, body []byte) (any, error) {
	version, texts, err := wire.ParseExport(body)
	if err != nil {
		return nil, refusef(http.StatusBadRequest, "%v", err)
	}
	count, err := disclosure.Write(ctx, tenant, func(tx *disclosure.Tx) (int, error) {
		held, err := disclosure.Column[int64](tx.QueryRow(`SELECT export_version FROM cloud_tenants WHERE tenant = $1`, tenant.ID()))
		if err != nil {
			return 0, err
		}
		if version <= held {
			return 0, &refusal{http.StatusConflict, wire.Failure{Error: "the service holds a newer export", Version: held}}
		}
		if err := tx.Exec(`UPDATE cloud_tenants SET export_version = $2 WHERE tenant = $1`, tenant.ID(), version); err != nil {
			return 0, err
		}
		return tx.Replace(texts)
	})
	if err != nil {
		return nil, err
	}
	// A withdrawal must not wait for the model. If the queue is full, the next
	// recall makes the vectors.
	select {
	case s.pushed <- tenant.ID():
	default:
	}
	return wire.Exported{Count: count}, nil
}

func (s *Server) inbox(ctx context.Context, tenant *disclosure.Tenant, _ []byte) (any, error) {
	proposals, err := disclosure.Read(ctx, tenant, (*disclosure.Tx).Inbox)
	return map[string]any{"items": proposals}, err
}

func (s *Server) ack(ctx context.Context, tenant *disclosure.Tenant, body []byte) (any, error) {
	request, err := decode[wire.Ack](body, `{"ids": [string]}`)
	if err != nil {
		return nil, err
	}
	removed, err := disclosure.Write(ctx, tenant, func(tx *disclosure.Tx) (int, error) { return tx.Discard(request.IDs...) })
	return wire.Acked{Removed: removed}, err
}

func (s *Server) status(ctx context.Context, tenant *disclosure.Tenant, _ []byte) (any, error) {
	return disclosure.Read(ctx, tenant, func(tx *disclosure.Tx) (wire.Status, error) {
		counts, err := tx.Status()
		if err != nil {
			return wire.Status{}, err
		}
		grants, err := tx.Grants()
		if err != nil {
			return wire.Status{}, err
		}
		status := wire.Status{Shared: counts.Items, Connected: len(grants)}
		if len(grants) > 0 {
			status.ConnectedAt = new(grants[len(grants)-1].CreatedAt.Unix())
		}
		if !counts.LastCall.IsZero() {
			status.LastUsed = new(counts.LastCall.Unix())
		}
		if status.ReadToday, err = readToday(tx); err != nil {
			s.log.Error("cannot count a tenant's reads", "error", err)
			status.ReadTodayError = new("the service cannot read its record of what was disclosed today")
		}
		return status, nil
	})
}

// readToday counts the day's audit records of the items that are still shared.
func readToday(tx *disclosure.Tx) ([]wire.Read, error) {
	records, err := tx.Audit(tx.Now().Truncate(24 * time.Hour))
	if err != nil {
		return nil, err
	}
	times := map[string]int{}
	for _, record := range records {
		for _, id := range record.Items {
			times[id]++
		}
	}
	items, err := tx.Items()
	if err != nil {
		return nil, err
	}
	reads := []wire.Read{}
	for _, item := range items {
		if n := times[item.ID]; n > 0 {
			reads = append(reads, wire.Read{Text: item.Text, Times: n})
		}
	}
	return reads, nil
}
