package oauth

import (
	_ "embed"
	"errors"
	"html/template"
	"net/http"
	"strings"
	"sync"

	"cortex/internal/disclosure"
	"cortex/internal/plain"
)

//go:embed page.html
var pageHTML string

var pages = sync.OnceValue(func() *template.Template { return template.Must(template.New("page").Parse(pageHTML)) })

// A Page is a page of the sign-in. It runs no script and cannot be framed.
type Page struct {
	Title string
	Body  template.HTML
	// Refresh is where the browser goes after three seconds, if anywhere.
	Refresh string
	// FormAction lists where the page's form may lead, redirects included, as
	// Content-Security-Policy sources. Empty means that it has no form.
	FormAction string
}

// Write sends the page.
func (p Page) Write(w http.ResponseWriter, status int) {
	formAction := p.FormAction
	if formAction == "" {
		formAction = "'none'"
	}
	h := w.Header()
	h.Set("Content-Type", "text/html; charset=utf-8")
	h.Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; frame-ancestors 'none'; form-action "+formAction)
	h.Set("X-Frame-Options", "DENY")
	h.Set("Referrer-Policy", "same-origin")
	h.Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = pages().Execute(w, p) // the browser has gone
}

// render runs one of our own templates, which cannot fail on the data it is given.
func render(name string, data any) template.HTML {
	var b strings.Builder
	if err := pages().ExecuteTemplate(&b, name, data); err != nil {
		panic(err)
	}
	return template.HTML(b.String())
}

// ShowError sends the page that says why a sign-in cannot go on.
func (s *Server) ShowError(w http.ResponseWriter, err error) {
	status, message := http.StatusBadRequest, ""
	if refusal, ok := errors.AsType[Refusal](err); ok {
		message = string(refusal)
	} else if errors.Is(err, disclosure.ErrNotFound) {
		message = "This sign-in has expired, was cancelled or is already finished. Start again in the app."
	} else {
		p := s.problemOf(err)
		message = "The request was refused: " + strings.TrimSuffix(p.Description, ".") + "."
		if p.status != http.StatusTooManyRequests {
			status = p.status
		}
	}
	Page{Title: "Cannot connect", Body: render("message", []string{message})}.Write(w, status)
}

func about(w http.ResponseWriter, _ *http.Request, _ Site) {
	Page{Title: "Cortex Privacy Memory", Body: render("message", []string{
		"This server lets an assistant search a short list of notes that one person has chosen to share. It cannot reach the rest of their memory.",
		"That person approves each sign-in, and can withdraw a note or end access at any time. What an assistant proposes to remember is kept only if they accept it.",
		"The server records which notes were read and when, but never a query. Assistants are asked not to retain what they read.",
	})}.Write(w, http.StatusOK)
}

// OwnerCode is the [Consent] of a self-hosted gateway. The page only shows a
// code, which the owner approves on their own machine: nothing that is done in
// the browser grants access.
type OwnerCode struct{}

// Admit lets any sign-in start.
func (OwnerCode) Admit(*disclosure.Tx, Site) error { return nil }

// Ask shows the code.
func (OwnerCode) Ask(w http.ResponseWriter, _ *http.Request, site Site, handle string, s disclosure.SignIn) {
	body := render("code", map[string]string{"Code": disclosure.UserCode(handle), "Name": plain.Line(s.ClientName), "Redirect": s.Redirect})
	Page{Title: "Connect to your Cortex memory", Body: body, Refresh: site.WaitPath(handle)}.Write(w, http.StatusOK)
}
