package text_test

import (
	"testing"

	"cortex/internal/text"
)

func TestForm(t *testing.T) {
	for s, want := range map[string]text.Form{
		"":                              {},
		"The shed is locked.":           {},
		"Is the shed locked?":           {Asks: 1},
		"你吃饭了吗？":                        {Asks: 1},
		"All is well here. And you?":    {Asks: 5.0 / 15},
		"see example.org/find?q=shed":   {},
		"I've just moved":               {Recounts: true},
		"We bought a boat":              {Recounts: true},
		"I need a boat":                 {},
		"Hey Ines, good luck, Ravi!":    {},
		"The boat is in Lisbon":         {Gives: text.Name},
		"It sleeps four":                {Gives: text.Number},
		"It took weeks":                 {Gives: text.Time},
		"I sold it yesterday for €900.": {Recounts: true, Gives: text.Time | text.Number, Mentions: days(t, "2024-05-15")},
	} {
		if got := text.FormOf(text.Traits(s, thursday)); got != want {
			t.Errorf("%q has the form %+v, want %+v", s, got, want)
		}
	}
}

func TestReadQuestion(t *testing.T) {
	for s, want := range map[string]text.Question{
		"boat":                           {},
		"So when did I sell it?":         {Wants: text.Time, Me: true},
		"what broke when the storm hit":  {},
		"How many weeks did you say?":    {Wants: text.Time | text.Number, You: true},
		"How much was my boat?":          {Wants: text.Number, Me: true},
		"Where’s the boat? I’m curious.": {Wants: text.Name, Me: true},
		"我什么时候看牙医":                       {Wants: text.Time, Me: true},
	} {
		if got := text.ReadQuestion(s); got != want {
			t.Errorf("%q reads as %+v, want %+v", s, got, want)
		}
	}
}
