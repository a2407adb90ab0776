package yarn

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"
)

func TestWorkThatIgnoresTheEndIsLeftBehind(t *testing.T) {
	cause := errors.New("the master is gone")
	ctx, cancel := context.WithCancelCause(t.Context())
	err := withinGrace(ctx, time.Millisecond, func() error {
		cancel(cause)
		<-t.Context().Done()
		return nil
	})
	if !errors.Is(err, cause) {
		t.Errorf("got %v", err)
	}
}

func TestAPanicBecomesAnErrorWithItsStack(t *testing.T) {
	err := withinGrace(t.Context(), time.Hour, func() error { panic("oops") })
	if err == nil || !strings.Contains(err.Error(), "oops") || !strings.Contains(err.Error(), "run_test.go") {
		t.Errorf("got %v", err)
	}
}
