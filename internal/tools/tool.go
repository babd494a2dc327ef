package tools

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/bookgate/bookgate/policy"
	"github.com/bookgate/bookgate/preview"
	"github.com/bookgate/bookgate/providers"
)

// tool is everything about one tool: what is published, and what runs.
type tool struct {
	name, title, description string
	scope                    policy.Scope

	readOnly, destructive, idempotent bool

	params params
	result reflect.Type
	run    func(context.Context, *request) (*mcp.CallToolResult, error)
}

// allTools returns the tools in the order that a booking meets them.
func allTools() []tool {
	all := []tool{searchVenues(), getVenue(), checkAvailability(), listBookings(), getBooking(), getOperation(), getStatus()}
	for _, kind := range preview.Kinds() {
		all = append(all, previewTool(kind), commitTool(kind))
	}
	return append(all, discardPreview())
}

// simple completes a tool that is not half of a write: it passes the gate,
// binds its arguments, and answers.
func simple[Args, Result any](t tool, answer func(context.Context, *request, Args) (Result, error)) tool {
	t.params, t.result, t.idempotent = paramsOf(new(Args)), reflect.TypeFor[Result](), true
	t.run = func(ctx context.Context, r *request) (*mcp.CallToolResult, error) {
		call := r.gate.Previews.Enter(r.caller, t.name)
		if err := call.Allow(t.scope); err != nil {
			return nil, call.Refuse(ctx, preview.Operation{}, err)
		}
		var args Args
		var result Result
		err := t.params.bind(r.arguments(), &args)
		if err == nil {
			result, err = answer(ctx, r, args)
		}
		switch {
		case err == nil:
			return successResult(result)
		case !t.readOnly:
			return nil, call.Refuse(ctx, preview.Operation{}, err)
		}
		// A read that fails touched nothing, and is no matter for the audit log.
		if cause := providers.AsError(err).Cause; cause != nil {
			r.gate.Log.Error().Err(cause).Str("tool", t.name).Msg("call failed")
		}
		return nil, err
	}
	return t
}

// outputSchemas spares start-up the work of describing one result type twice.
type outputSchemas map[reflect.Type]json.RawMessage

func (cache outputSchemas) of(result reflect.Type) (json.RawMessage, error) {
	if cache[result] != nil {
		return cache[result], nil
	}
	schema, err := jsonschema.ForType(result, nil)
	if err != nil {
		return nil, err
	}
	makePortable(schema, true)
	cache[result], err = json.Marshal(schema)
	return cache[result], err
}

// makePortable rewrites an inferred schema into what every client accepts: one
// type in each place, and room for the fields that a later version adds.
func makePortable(s *jsonschema.Schema, required bool) {
	if s.Items != nil {
		makePortable(s.Items, true)
	}
	s.AdditionalProperties = nil
	for name, property := range s.Properties {
		makePortable(property, slices.Contains(s.Required, name))
	}
	if len(s.Types) != 2 {
		return
	}
	// Lists are never nil. Another nil shows as null only in a field that is
	// always there, or whose description says that it may.
	s.Type, s.Types = s.Types[1], nil
	if s.Type != "array" && (required || strings.Contains(s.Description, "null if")) {
		value := *s
		value.Description = ""
		*s = jsonschema.Schema{Description: s.Description, AnyOf: []*jsonschema.Schema{&value, {Type: "null"}}}
	}
}

func (t tool) publish(openWorld bool, schemas outputSchemas) (published mcp.Tool, err error) {
	published = mcp.Tool{
		Name: t.name, Title: t.title, Description: t.description,
		Annotations: mcp.ToolAnnotation{
			Title: t.title, ReadOnlyHint: &t.readOnly, DestructiveHint: &t.destructive, IdempotentHint: &t.idempotent, OpenWorldHint: &openWorld,
		},
	}
	if published.RawInputSchema, err = json.Marshal(t.params.schema()); err != nil {
		return published, err
	}
	published.RawOutputSchema, err = schemas.of(t.result)
	return published, err
}
