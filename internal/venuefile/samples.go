package venuefile

import (
	"bytes"
	"embed"
	"slices"
	"sync"
)

//go:embed samples/*.yaml
var sampleFiles embed.FS

var samples = sync.OnceValue(func() []Venue {
	return []Venue{mustSample("marigold.yaml"), mustSample("hoshi.yaml"), mustSample("mare.yaml")}
})

// Samples returns three invented restaurants, in different time zones and open
// every day: demo-marigold, demo-hoshi and demo-mare. The caller may change them.
func Samples() []Venue {
	venues := slices.Clone(samples())
	for i := range venues {
		v := &venues[i]
		v.Tables, v.Services = slices.Clone(v.Tables), slices.Clone(v.Services)
		for j := range v.Services {
			v.Services[j].Days = slices.Clone(v.Services[j].Days)
		}
	}
	return venues
}

// mustSample panics on a broken sample, which is a fault of the build and fails the tests.
func mustSample(name string) Venue {
	data, err := sampleFiles.ReadFile("samples/" + name)
	if err != nil {
		panic(err)
	}
	venue, err := Read(name, bytes.NewReader(data))
	if err != nil {
		panic(err)
	}
	return venue
}
