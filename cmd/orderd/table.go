package main

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// printable escapes what a terminal would obey or hide in a user's text.
func printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		// The joiners are part of ordinary spelling in some scripts, and of emoji.
		if unicode.IsGraphic(r) || r == '\u200c' || r == '\u200d' {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

// table is rows of text that print in aligned columns.
type table [][]string

// add appends a row, with each cell formatted as by fmt.Sprint and made printable.
func (t *table) add(cells ...any) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = printable(fmt.Sprint(cell))
	}
	*t = append(*t, row)
}

// print aligns by width on the screen, which text/tabwriter gets wrong for wide scripts.
func (t *table) print(w io.Writer) error {
	widths := map[int]int{}
	for _, row := range *t {
		for i, cell := range row {
			widths[i] = max(widths[i], uniseg.StringWidth(cell))
		}
	}
	var out strings.Builder
	for _, row := range *t {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell + strings.Repeat(" ", widths[i]-uniseg.StringWidth(cell)+2))
		}
		out.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}
