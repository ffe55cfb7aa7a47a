package main

import (
	"cmp"
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
)

// chart draws ratios as SVG bars, the greatest first. It has no background, and
// its colours are mid-tones that show on both white and black.
func chart(ratios []ratio) string {
	const (
		left, top, plotWidth, pitch = 140, 56, 520, 22
		grey, blue, orange          = "#7a828c", "#3b82d6", "#d9772b"
	)
	ratios = slices.SortedStableFunc(slices.Values(ratios), func(a, b ratio) int { return cmp.Compare(b.value, a.value) })
	step := int(math.Ceil(ratios[0].value / 10))
	ticks := int(math.Ceil(ratios[0].value / float64(step)))
	x := func(value float64) float64 { return left + value*plotWidth/float64(ticks*step) }
	bottom := top + pitch*len(ratios)

	var svg strings.Builder
	add := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	add(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img" `+
		`font-family="system-ui, sans-serif" font-size="13" fill="%s">`, left+plotWidth+60, bottom+28, grey)
	add(`<text x="%d" y="20" font-size="15" font-weight="600">Speed as a multiple of the faster peer's</text>`, left)
	add(`<text x="%d" y="40">Geometric mean %.1f×. The dashed line is the peer.</text>`, left, geometricMean(ratios))
	for tick := 0; tick <= ticks*step; tick += step {
		add(`<path d="M%.1f %dV%d" stroke="%s" opacity=".2"/>`, x(float64(tick)), top, bottom, grey)
		add(`<text x="%.1f" y="%d" text-anchor="middle">%d×</text>`, x(float64(tick)), bottom+18, tick)
	}
	for i, r := range ratios {
		y, colour := top+pitch*i, blue
		if r.value < 1 {
			colour = orange
		}
		add(`<text x="%d" y="%d" text-anchor="end">%s</text>`, left-8, y+15, html.EscapeString(r.shape))
		add(`<rect x="%d" y="%d" width="%.1f" height="15" rx="2" fill="%s"/>`, left, y+3, x(r.value)-left, colour)
		add(`<text x="%.1f" y="%d" font-weight="600">%.1f×</text>`, x(max(r.value, 1))+6, y+15, r.value)
	}
	add(`<path d="M%.1f %dV%d" stroke="%s" stroke-width="1.5" stroke-dasharray="4 3"/>`, x(1), top, bottom, orange)
	add(`</svg>`)
	return svg.String()
}
