package config

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// didYouMean returns a remark that names the choice nearest to a mistyped word,
// or nothing if none is near.
func didYouMean(typed string, choices []string) string {
	typed = strings.ToLower(typed)
	best, least := "", min(3, len(typed)/2)+1
	for _, choice := range choices {
		lower := strings.ToLower(choice)
		distance := levenshtein.ComputeDistance(typed, lower)
		if strings.HasSuffix(lower, "."+typed) {
			distance = 0 // the right name, but not indented under its group
		}
		if distance < least {
			best, least = choice, distance
		}
	}
	if best == "" {
		return ""
	}
	return " (did you mean " + best + "?)"
}

// either lists choices as "a, b or c".
func either(choices []string) string {
	last := len(choices) - 1
	if last == 0 {
		return choices[0]
	}
	return strings.Join(choices[:last], ", ") + " or " + choices[last]
}
