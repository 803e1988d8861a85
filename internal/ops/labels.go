package ops

import (
	"cmp"
	"context"
)

const maxTagsListed = 1000

// A TagCount is a tag with how many memories have it.
type TagCount struct {
	Tag   string `json:"tag"`
	Count int    `json:"count"`
}

// Tags is the tags in use.
type Tags struct {
	Tags      []TagCount `json:"tags"`
	Unique    int        `json:"total_unique"`
	Scanned   int        `json:"scanned"` // the memories that have a tag
	Truncated bool       `json:"truncated"`
}

// ListTags lists the tags.
var ListTags = Define(Spec{
	Name: "tag_list_taxonomy", Title: "List tags", Group: Read,
	Description: "List the tags in use, the commonest first. Use it to reuse a tag rather than coin a near twin.",
}, func(ctx context.Context, s *Session, _ struct{}) (Tags, error) {
	tags, tagged, err := s.Archive.Tags(ctx)
	out := Tags{Unique: len(tags), Scanned: tagged, Truncated: len(tags) > maxTagsListed}
	for _, tag := range tags[:min(len(tags), maxTagsListed)] {
		out.Tags = append(out.Tags, TagCount{tag.Name, tag.Count})
	}
	return out, err
})

// A NamespaceCount is a namespace with how many memories it holds.
type NamespaceCount struct {
	Namespace string `json:"namespace"`
	Count     int    `json:"count"`
}

// Namespaces is the namespaces in use.
type Namespaces struct {
	Namespaces []NamespaceCount `json:"namespaces"`
	Total      int              `json:"total"`
}

// ListNamespaces lists the namespaces.
var ListNamespaces = Define(Spec{
	Name: "namespace_list", Title: "List namespaces", Group: Read,
	Description: "List the namespaces with their sizes; (default) is the memories that have none. Use it before filtering by one.",
}, func(ctx context.Context, s *Session, _ struct{}) (Namespaces, error) {
	labels, err := s.Archive.Namespaces(ctx)
	out := Namespaces{Total: len(labels)}
	for _, n := range labels {
		out.Namespaces = append(out.Namespaces, NamespaceCount{cmp.Or(n.Name, noNamespace), n.Count})
	}
	return out, err
})
