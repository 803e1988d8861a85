package web

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"cortex/internal/disclosure"
	"cortex/internal/ops"
)

// shownCalls is how many of the latest audit records the dashboard gets.
const shownCalls = 200

// dashboardRoutes returns what the page "What leaves this device" needs beyond
// the tools. They are no part of the API, and may change.
func dashboardRoutes() []route {
	var routes []route
	for _, op := range []*ops.Entry{gatewayState.Entry, gatewayOff.Entry, gatewayOn.Entry, revoke.Entry, disconnect.Entry, approve.Entry, reject.Entry} {
		routes = append(routes, at("POST /dashboard/api/"+op.Name, op))
	}
	return routes
}

type outflow struct {
	Status  disclosure.Status     `json:"status"`
	Items   []disclosure.Item     `json:"items"`
	Clients []disclosure.Grant    `json:"clients"`
	Inbox   []disclosure.Proposal `json:"inbox"`
	Calls   []disclosure.Record   `json:"calls"` // latest first
}

func withStore(ctx context.Context, s *ops.Session, fn func(*disclosure.Local) error) error {
	local, err := disclosure.OpenLocal(ctx, s.Archive.Path(), disclosure.Options{})
	if err != nil {
		return err
	}
	return errors.Join(fn(local), local.Close())
}

var gatewayState = ops.New(ops.Spec{Name: "gateway_state", Group: ops.Muse}, func(ctx context.Context, s *ops.Session, _ struct{}) (out outflow, err error) {
	if !disclosure.Exists(s.Archive.Path()) {
		return out, nil
	}
	err = withStore(ctx, s, func(local *disclosure.Local) error {
		return local.View(ctx, func(tx *disclosure.Tx) error {
			var errs [5]error
			out.Status, errs[0] = tx.Status()
			out.Items, errs[1] = tx.Items()
			out.Clients, errs[2] = tx.Grants()
			out.Inbox, errs[3] = tx.Inbox()
			out.Calls, errs[4] = tx.Audit(time.Time{})
			return errors.Join(errs[:]...)
		})
	})
	out.Calls = out.Calls[max(0, len(out.Calls)-shownCalls):]
	slices.Reverse(out.Calls)
	return out, err
})

type target struct {
	ID string `json:"id,omitempty"`
}

type outcome struct {
	Warning string `json:"warning,omitempty"`
}

// action makes an operation of a change to the disclosure store. One that lets
// more leave the device is for the owner alone, and not for a holder of the API token.
func action(name string, widens bool, change func(ctx context.Context, s *ops.Session, local *disclosure.Local, id string) error) *ops.Operation[target, outcome] {
	return ops.New(ops.Spec{Name: name, Group: ops.Muse}, func(ctx context.Context, s *ops.Session, in target) (out outcome, err error) {
		if widens && !s.Owner {
			return out, fmt.Errorf("%w: this needs `cortex ui` or the command line", ops.ErrDenied)
		}
		err = withStore(ctx, s, func(local *disclosure.Local) error { return change(ctx, s, local, in.ID) })
		if err == nil && name == "gateway_revoke" && ops.PushExport != nil {
			out.Warning = ops.PushExport(ctx, s)
		}
		return out, err
	})
}

var (
	gatewayOff = action("gateway_off", false, func(ctx context.Context, _ *ops.Session, local *disclosure.Local, _ string) error {
		return local.SetOff(ctx, true)
	})
	gatewayOn = action("gateway_on", true, func(ctx context.Context, _ *ops.Session, local *disclosure.Local, _ string) error {
		return local.SetOff(ctx, false)
	})
	revoke = action("gateway_revoke", false, func(ctx context.Context, _ *ops.Session, local *disclosure.Local, id string) error {
		_, err := local.Revoke(ctx, id)
		return err
	})
	disconnect = action("gateway_disconnect", false, func(ctx context.Context, _ *ops.Session, local *disclosure.Local, id string) error {
		_, err := disclosure.Write(ctx, local.Tenant, func(tx *disclosure.Tx) (int, error) { return tx.Disconnect(id) })
		return err
	})
	approve = action("gateway_approve", true, func(ctx context.Context, s *ops.Session, _ *disclosure.Local, id string) error {
		_, _, err := s.Archive.Approve(ctx, id)
		return err
	})
	reject = action("gateway_reject", false, func(ctx context.Context, _ *ops.Session, local *disclosure.Local, id string) error {
		_, err := local.Reject(ctx, id)
		return err
	})
)
