package engine_test

import (
	"strings"
	"testing"
)

func TestALongReceiptDoesNotRepeatWhatWasAsked(t *testing.T) {
	_, s := onSample(t)
	result := s.Call("issue.update", `{"project_id":"acme/shop","add_labels":"docs","issue_iid":`+numbers(30)+`}`)
	if strings.Contains(result.Markdown, "acme/shop#") || !strings.Contains(result.Markdown, "No answer differs") {
		t.Error(result.Markdown)
	}
	labelled := result.JSON.Get(`rows.#(labels.#(=="docs"))#|#`).Int()
	if labelled != 30 {
		t.Errorf("%d rows show the label: %s", labelled, result.Structured)
	}
}

func TestAReceiptOfManyShowsWhatTheyShare(t *testing.T) {
	_, s := onSample(t)
	made := s.Call("ci_variable.create", `{"project_id":[42,43],"key":"REGION","value":"eu-west","protected":true}`)
	variable := made.JSON.Get("rows.1.[key,protected]").Raw
	if variable != `["REGION",true]` {
		t.Error(made.Structured)
	}
	if strings.Contains(made.Structured, "eu-west") {
		t.Errorf("the value is not masked: %s", made.Structured)
	}
}
