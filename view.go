package cortex

import (
	"slices"
	"strings"

	"cortex/internal/memory"
	"cortex/internal/store"
)

// view is the part of the archive that a caller may reach.
type view struct {
	confined  string // if set, the one namespace that exists besides none
	inProject bool   // other projects' namespaces are left out unless asked for
	project   string
}

// Confine returns a view in which only the memories of namespace and those of
// no namespace exist, by id too. What it saves goes into namespace.
func (a *Archive) Confine(namespace string) *Archive {
	if namespace == "" {
		return a
	}
	return &Archive{a.engine, view{confined: namespace}}
}

// InProject returns a view for work in the repository that has this namespace,
// or in none for "". What was captured in other repositories is left out,
// unless a filter names its namespace.
func (a *Archive) InProject(namespace string) *Archive {
	if a.confined != "" {
		return a
	}
	return &Archive{a.engine, view{inProject: true, project: namespace}}
}

// Confinement returns the namespace given to [Archive.Confine], or "".
func (a *Archive) Confinement() string { return a.confined }

// reaches reports whether the namespace exists for this view.
func (v view) reaches(namespace string) bool {
	return v.confined == "" || namespace == "" || namespace == v.confined
}

// shows reports whether the namespace is among those read when none is named.
func (v view) shows(namespace string) bool {
	foreign := v.inProject && namespace != v.project && strings.HasPrefix(namespace, memory.ProjectPrefix)
	return v.reaches(namespace) && !foreign
}

// narrow returns f within the view. Every read by filter goes through it.
func (v view) narrow(tx *store.Tx, f Filter) (Filter, error) {
	switch {
	case f.Namespaces != nil:
		if slices.ContainsFunc(f.Namespaces, func(n string) bool { return !v.reaches(n) }) {
			return f, v.outside()
		}
	case v.confined != "":
		f.Namespaces = []string{v.confined, ""}
	case v.inProject:
		all, err := store.Column[string](tx.Query("SELECT DISTINCT namespace FROM tallies"))
		if err != nil {
			return f, err
		}
		count := len(all)
		if shown := slices.DeleteFunc(all, func(n string) bool { return !v.shows(n) }); len(shown) < count {
			f.Namespaces = shown
		}
	}
	return f, nil
}

// home returns the namespace that a write which names this one goes into.
func (v view) home(namespace string) (string, error) {
	switch {
	case !v.reaches(namespace):
		return "", v.outside()
	case namespace == "":
		return v.confined, nil
	}
	return namespace, nil
}

// find returns the memory with this id. Every access by id goes through it.
func (v view) find(tx *store.Tx, id string) (*Memory, error) {
	m, err := tx.Memory(strings.ToLower(strings.TrimSpace(id)))
	if err == nil && (m == nil || !v.reaches(m.Namespace)) {
		return nil, memory.NotFoundf("memory %.60q was not found; a search or a list gives the ids", id)
	}
	return m, err
}

func (v view) outside() error {
	return memory.Invalidf("this session is confined to the namespace %q; leave the namespace out", v.confined)
}
