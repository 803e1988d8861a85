package disclosure_test

import (
	"path/filepath"
	"testing"
	"time"

	"cortex/internal/disclosure"
)

func TestConfirmationLastsFifteenMinutes(t *testing.T) {
	now := time.Now()
	local, err := disclosure.OpenLocal(t.Context(), filepath.Join(t.TempDir(), "archive.db"), disclosure.Options{Now: func() time.Time { return now }})
	if err != nil {
		t.Fatal(err)
	}
	defer local.Close()
	for wait, want := range map[time.Duration]bool{15*time.Minute - time.Second: true, 15 * time.Minute: false} {
		valid, err := disclosure.Write(t.Context(), local.Tenant, func(tx *disclosure.Tx) (bool, error) {
			code, err := tx.NewConfirmation("subject")
			if err != nil {
				return false, err
			}
			now = now.Add(wait)
			return tx.SpendConfirmation(code, "subject")
		})
		if err != nil || valid != want {
			t.Errorf("after %v: valid %v, error %v", wait, valid, err)
		}
	}
}
