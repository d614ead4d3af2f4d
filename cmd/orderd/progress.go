package main

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progressBar returns a bar on stderr for total steps, or a spinner if total is
// not positive. It draws only on a terminal, and Finish erases it.
func (a *app) progressBar(description string, total int64) *progressbar.ProgressBar {
	if total <= 0 {
		total = -1
	}
	return progressbar.NewOptions64(total,
		progressbar.OptionSetVisibility(isTerminal(a.stderr)),
		progressbar.OptionSetWriter(a.stderr),
		progressbar.OptionSetDescription(description),
		progressbar.OptionSetWidth(20),
		progressbar.OptionShowCount(),
		progressbar.OptionThrottle(100*time.Millisecond),
		// Turn the spinner on progress alone, so that no goroutine outlives the bar.
		progressbar.OptionSetSpinnerChangeInterval(0),
		progressbar.OptionClearOnFinish(),
	)
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// afterBar is a terminal's output, which ends the progress bar rather than be drawn over.
type afterBar struct {
	io.Writer
	bar *progressbar.ProgressBar
}

func (w afterBar) Write(text []byte) (int, error) {
	if !w.bar.IsFinished() {
		_ = w.bar.Finish()
	}
	return w.Writer.Write(text)
}
