package main

import (
	"errors"
	"regexp"

	"github.com/spf13/cobra"

	"orderd/domain"
)

// lineFlags are the two ways to give an order's lines.
type lineFlags struct {
	listed     []domain.PlaceLine
	sku        string
	qty, price *int64
}

func (f *lineFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().Func("line", "a line as `SKU:QTY[@PRICE]`; repeat it for more", func(text string) error {
		line, err := parseOrderLine(text)
		f.listed = append(f.listed, line)
		return err
	})
	textFlag(cmd, &f.sku, "sku", "the `SKU` of a single line, in place of --line")
	optionalFlag(cmd, &f.qty, parseWhole, "qty", "`N` units of --sku (default 1)")
	optionalFlag(cmd, &f.price, parseMoney, "price", "the unit `PRICE` of --sku, in minor units")
	cmd.MarkFlagsMutuallyExclusive("line", "sku")
}

// lines returns nil if none was given.
func (f *lineFlags) lines() ([]domain.PlaceLine, error) {
	if f.sku == "" {
		if f.qty != nil || f.price != nil {
			return nil, usageError("--qty and --price go with --sku")
		}
		return f.listed, nil
	}
	line := domain.PlaceLine{SKU: f.sku, Qty: 1, UnitPrice: f.price}
	if f.qty != nil {
		line.Qty = *f.qty
	}
	return []domain.PlaceLine{line}, nil
}

// orderLineSyntax splits at the last colon, so a SKU may hold any character.
var orderLineSyntax = regexp.MustCompile(`^(.+):([0-9]+)(?:@([^:]+))?$`)

func parseOrderLine(text string) (line domain.PlaceLine, err error) {
	parts := orderLineSyntax.FindStringSubmatch(text)
	if parts == nil {
		return line, errors.New("must be SKU:QTY or SKU:QTY@PRICE, such as phone:2@49900")
	}
	line.SKU = parts[1]
	if line.Qty, err = parseWhole(parts[2]); err != nil || parts[3] == "" {
		return line, err
	}
	price, err := parseMoney(parts[3])
	line.UnitPrice = &price
	return line, err
}
