package mcp

import (
	"regexp"
	"slices"
	"strings"
)

// The methods that the gateway treats in a way of their own.
const (
	initialize    = "initialize"
	discover      = "server/discover"
	callTool      = "tools/call"
	readResource  = "resources/read"
	getPrompt     = "prompts/get"
	listTools     = "tools/list"
	listResource  = "resources/list"
	listTemplates = "resources/templates/list"
	complete      = "completion/complete"

	initialized      = "notifications/initialized"
	cancelled        = "notifications/cancelled"
	resourcesChanged = "notifications/resources/list_changed"
)

// A policy knows a read by its method. These are its names for the text that has no method of its own.
const (
	instructions = "server/instructions"
	otherText    = "server/other"
)

// readNames has every name under which the gateway asks about a read.
var readNames = []string{readResource, getPrompt, listTools, listResource, instructions, otherText}

// vendorSpelling matches the names by which Interlock also knows those, for vendors that refuse a slash.
var vendorSpelling = regexp.MustCompile(`^(` + strings.ReplaceAll(strings.Join(readNames, "|"), "/", "_") + `)_[0-9a-f]{8}$`)

// isReserved reports whether a server's tool would pass for a read, and get its permission and its trust.
func isReserved(tool string) bool {
	return slices.Contains(readNames, tool) || vendorSpelling.MatchString(tool)
}

func isRead(method string) bool { return method == readResource || method == getPrompt }

// notForTheModel has the methods, in either direction, whose text is for the host itself or for its
// user's screen. Any method that is not here may bring text to the model.
var notForTheModel = []string{
	"ping", "logging/setLevel", complete, "prompts/list", "resources/subscribe", "resources/unsubscribe", "subscriptions/listen",
	"roots/list", "elicitation/create", "notifications/elicitation/complete",
	"notifications/progress", "notifications/message", cancelled, "notifications/subscriptions/acknowledged",
	"notifications/tools/list_changed", "notifications/prompts/list_changed", resourcesChanged, "notifications/resources/updated",
}
