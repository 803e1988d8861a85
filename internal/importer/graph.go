package importer

import (
	"cmp"
	"errors"
	"strings"
)

const (
	graphFormat  = "memory server graph"
	graphChannel = "memory-server"
	// relationConfidence is that of a fact whose source states none.
	relationConfidence = 0.8
)

// An entity is a node in the graph of the reference MCP memory server.
type entity struct {
	Name         string   `json:"name"`
	Type         string   `json:"entityType"`
	Observations []string `json:"observations"`
}

// entity makes a memory of each observation, which has no subject of its own.
func (s *source) entity(e *entity) error {
	if strings.TrimSpace(e.Name) == "" {
		return errors.New("the entity has no name")
	}
	s.recognise(graphFormat)
	subject := e.Name
	if e.Type != "" {
		subject += " (" + e.Type + ")"
	}
	if len(e.Observations) == 0 {
		return s.add(newRecord(graphChannel, subject, s.modified, e.Name))
	}
	for _, observation := range e.Observations {
		if err := s.add(newRecord(graphChannel, subject+": "+observation, s.modified, e.Name, observation)); err != nil {
			return err
		}
	}
	return nil
}

// A relation is an edge of that graph, or of Mem0's.
type relation struct {
	From string `json:"from"`
	To   string `json:"to"`
	Type string `json:"relationType"`

	Source       string `json:"source"`
	Target       string `json:"target"`
	Destination  string `json:"destination"`
	Relationship string `json:"relationship"`
}

func (s *source) relation(r *relation) error {
	from, kind, to := cmp.Or(r.From, r.Source), cmp.Or(r.Type, r.Relationship), cmp.Or(r.To, r.Target, r.Destination)
	if from == "" || kind == "" || to == "" {
		return errors.New("the relation lacks its type or one of its ends")
	}
	format, channel := graphFormat, graphChannel
	if r.Type == "" {
		format, channel = mem0Format, mem0Channel
	}
	s.recognise(format)
	return s.add(newRecord(channel, "", s.modified, from, kind, to).stating(from, kind, to, relationConfidence))
}
