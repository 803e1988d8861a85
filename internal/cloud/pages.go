package cloud

import (
	_ "embed"
	"html/template"
	"net/http"
	"strings"

	"cortex/internal/oauth"
)

//go:embed pages.html
var pagesHTML string

var pages = template.Must(template.New("pages").Parse(pagesHTML))

// show sends the page that a template of pages.html is the body of.
func show(w http.ResponseWriter, status int, title, name string, data any, formAction string) {
	var body strings.Builder
	if err := pages.ExecuteTemplate(&body, name, data); err != nil {
		panic(err) // our own template, on our own data
	}
	oauth.Page{Title: title, Body: template.HTML(body.String()), FormAction: formAction}.Write(w, status)
}
