package cloud

import (
	"crypto/hmac"
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"

	"cortex/internal/cloud/wire"
	"cortex/internal/disclosure"
	"cortex/internal/oauth"
	"cortex/internal/plain"
)

const (
	csrfCookie         = "cx_csrf"
	decisionsPerMinute = 20
)

// linkConsent is the [oauth.Consent] of the hosted service: the holder of a
// fresh link decides, in the browser. Only pressing Allow uses the link up.
type linkConsent struct{ *Server }

func (linkConsent) Admit(tx *disclosure.Tx, site oauth.Site) error { return checkLink(tx, site) }

func (c linkConsent) Ask(w http.ResponseWriter, r *http.Request, site oauth.Site, handle string, signIn disclosure.SignIn) {
	status, err := disclosure.Read(r.Context(), site.Tenant, (*disclosure.Tx).Status)
	if err != nil {
		c.oauth.ShowError(w, err)
		return
	}
	callback, err := url.Parse(signIn.Redirect)
	if err != nil {
		c.oauth.ShowError(w, err)
		return
	}
	token := c.csrfToken(site, handle)
	http.SetCookie(w, &http.Cookie{
		Name: csrfCookie, Value: token, Path: site.Prefix() + "/authorize",
		Secure: true, HttpOnly: true, SameSite: http.SameSiteStrictMode,
	})
	// Browsers hold the redirects that follow a form to form-action too. Its
	// grammar has no way to write an IPv6 address.
	target := callback.Scheme + "://" + callback.Host
	if strings.HasPrefix(callback.Host, "[") {
		target = callback.Scheme + ":"
	}
	show(w, http.StatusOK, "Let this app read what you share?", "consent", map[string]any{
		"Name": plain.Line(signIn.ClientName), "Host": callback.Host, "Items": status.Items, "Budgets": status.Budgets,
		"Action": site.Prefix() + "/authorize/approve", "Handle": handle, "Token": token,
	}, "'self' "+target)
}

// csrfToken is good for one sign-in of one tenant, on any replica.
func (s *Server) csrfToken(site oauth.Site, handle string) string {
	return base64.RawURLEncoding.EncodeToString(s.keys.derive("csrf", site.Issuer+"\x00"+handle))
}

// fromConsentPage reports whether a form was sent by our own page, in the browser that was shown it.
func (s *Server) fromConsentPage(r *http.Request, site oauth.Site, form url.Values) bool {
	cookie, err := r.Cookie(csrfCookie)
	token := []byte(s.csrfToken(site, form.Get("req")))
	return err == nil && r.Header.Get("Origin") == s.origin &&
		hmac.Equal(token, []byte(cookie.Value)) && hmac.Equal(token, []byte(form.Get("csrf")))
}

// decide takes the answer given on the consent page.
func (s *Server) decide(w http.ResponseWriter, r *http.Request, site oauth.Site) {
	form, ok := readForm(w, r)
	if !ok {
		return
	}
	if !s.fromConsentPage(r, site, form) {
		show(w, http.StatusForbidden, "Nothing was allowed", "forged", nil, "")
		return
	}
	handle, allow := form.Get("req"), !form.Has("deny")
	err := site.Tenant.Limit(r.Context(), disclosure.Rate{Name: "decide", PerMinute: decisionsPerMinute})
	if err == nil {
		err = site.Tenant.Update(r.Context(), func(tx *disclosure.Tx) error {
			signIn, err := tx.SignIn(handle)
			if err != nil {
				return err
			}
			if allow {
				if err := checkLink(tx, site); err != nil {
					return err
				}
				if err := spendLink(tx); err != nil {
					return err
				}
			}
			return tx.Decide(signIn, allow)
		})
	}
	if err != nil {
		s.oauth.ShowError(w, err)
		return
	}
	http.Redirect(w, r, site.WaitPath(handle), http.StatusSeeOther)
}

// readForm answers the request itself if it cannot be read.
func readForm(w http.ResponseWriter, r *http.Request) (url.Values, bool) {
	body, status, err := oauth.ReadBody(w, r, wire.MaxBody)
	if err != nil {
		http.Error(w, err.Error(), status)
		return nil, false
	}
	form, err := url.ParseQuery(string(body))
	for _, values := range form {
		if len(values) > 1 {
			err = oauth.Refusal("a field is repeated")
		}
	}
	if err != nil {
		http.Error(w, "the form is malformed", http.StatusBadRequest)
	}
	return form, err == nil
}
