package muse

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"cortex"
	"cortex/internal/disclosure"
	"cortex/internal/memory"
	"cortex/internal/ops"
	"cortex/internal/plain"
)

// A Preview is the reply of an operation that awaits confirmation.
type Preview struct {
	NeedsConfirmation bool     `json:"needs_confirmation"`
	WillShare         []string `json:"will_share_with_muse"`
	Confirmation      string   `json:"confirmation"`
	TellFirst         string   `json:"tell_the_user_first"`
	NextStep          string   `json:"next_step"`
}

// A proposal is a change that lets more leave the device.
type proposal struct {
	tool   string
	effect string // a sentence that ends by pointing at the list
	adds   []cortex.Copy
	code   string // the caller's confirmation, if any
}

// consent returns the whole export as it will be, once the person has agreed to
// it. Until then it returns a preview, and nothing may change.
func (d *device) consent(ctx context.Context, s *ops.Session, p proposal) (agreed []string, preview *Preview, err error) {
	texts, err := d.exportWith(ctx, p.adds)
	if err != nil {
		return nil, nil, err
	}
	if err := d.ensureStore(ctx); err != nil {
		return nil, nil, err
	}
	// A code is good for this kind of change, this service and exactly these texts.
	subject := fmt.Sprintf("%s %q %q", p.tool, p.effect, texts)

	switch {
	case s.Confirm != nil: // then no code counts, since a model could supply it
		yes, err := s.Confirm(ctx, question(p.effect, texts))
		if err == nil && !yes {
			err = fmt.Errorf("%w: the user declined, so nothing was shared or changed", ops.ErrDenied)
		}
		return texts, nil, err
	case p.code != "":
		valid, err := disclosure.Write(ctx, d.local.Tenant, func(tx *disclosure.Tx) (bool, error) { return tx.SpendConfirmation(p.code, subject) })
		if err == nil && !valid {
			err = memory.Invalidf("nothing was shared: the confirmation is wrong, used or expired, or the list has changed since its preview; leave it out to get a new preview")
		}
		return texts, nil, err
	}
	preview = &Preview{
		NeedsConfirmation: true,
		TellFirst:         strings.TrimSpace(d.catchUp(ctx) + " " + p.effect),
		NextStep:          "Nothing has changed yet. Show the user the whole list. Only if they agree, call " + p.tool + " again with the same arguments and this confirmation, within 15 minutes.",
	}
	for _, text := range texts {
		preview.WillShare = append(preview.WillShare, plain.Text(text))
	}
	preview.Confirmation, err = disclosure.Write(ctx, d.local.Tenant, func(tx *disclosure.Tx) (string, error) { return tx.NewConfirmation(subject) })
	return nil, preview, err
}

func question(effect string, texts []string) string {
	var b strings.Builder
	for i, text := range texts {
		fmt.Fprintf(&b, "%d. %s\n", i+1, plain.Line(text))
	}
	return effect + "\n\n" + cmp.Or(b.String(), "(nothing yet)\n") + "\nGo ahead?"
}

// exportWith returns the texts that the export would hold with adds in it.
func (d *device) exportWith(ctx context.Context, adds []cortex.Copy) ([]string, error) {
	items, err := d.items(ctx)
	if err != nil {
		return nil, err
	}
	var texts []string
	for _, item := range items {
		texts = append(texts, item.Text)
	}
	for _, add := range adds {
		if !slices.Contains(texts, add.Text) {
			texts = append(texts, add.Text)
		}
		if len(texts) > disclosure.MaxItems {
			return nil, memory.Invalidf("at most %d items can be shared; unshare some first", disclosure.MaxItems)
		}
	}
	return texts, nil
}

// readers says who will be able to read the list that follows.
func readers(origin string) string {
	if origin == "" {
		return "No cloud is connected, so only an assistant on your own gateway will be able to read this list:"
	}
	return "The service at " + origin + " will hold this list, which its operator and your assistant can read; the rest of your memory stays here:"
}

// destination returns the service that the export goes to, or "" for none.
func (d *device) destination() string {
	if !d.connection.Live() {
		return ""
	}
	return d.connection.Origin
}
