package web

import (
	"embed"
	"mime"
	"net/http"
	"path"
)

//go:embed dashboard
var dashboard embed.FS

// addDashboard serves the page and its files, which hold nothing private.
func (s *Server) addDashboard() {
	serve := func(w http.ResponseWriter, r *http.Request, name string) {
		mediaType := mime.TypeByExtension(path.Ext(name))
		if path.Ext(name) == ".js" {
			mediaType = "text/javascript" // the Windows registry may say otherwise
		}
		w.Header().Set("Content-Type", mediaType)
		http.ServeFileFS(w, r, dashboard, "dashboard/"+name)
	}
	s.mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { serve(w, r, "page.html") })
	s.mux.HandleFunc("GET /dashboard/{file}", func(w http.ResponseWriter, r *http.Request) { serve(w, r, r.PathValue("file")) })
}
