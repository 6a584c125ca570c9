// Screenshot draws captured terminal screens as pictures.
//
//	go run ./tools/screenshot [-light] [-svg] FILE.ansi...
//
// A file is the output of `tmux capture-pane -peN`, and becomes FILE.png beside
// it, through rsvg-convert (Debian: librsvg2-bin) and the DejaVu Sans Mono font.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	light := flag.Bool("light", false, "draw a light terminal")
	vector := flag.Bool("svg", false, "write FILE.svg, which needs no rsvg-convert")
	flag.Parse()
	if flag.NArg() == 0 {
		fmt.Fprintln(os.Stderr, "usage: shot [-light] [-svg] FILE.ansi...")
		os.Exit(2)
	}
	colors := darkTheme
	if *light {
		colors = lightTheme
	}
	for _, file := range flag.Args() {
		if err := render(file, colors, *vector); err != nil {
			fmt.Fprintf(os.Stderr, "shot: %s: %v\n", file, err)
			os.Exit(1)
		}
	}
}

func render(file string, colors theme, vector bool) error {
	screen, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	stem := strings.TrimSuffix(file, filepath.Ext(file))
	svg := draw(string(screen), colors)
	if vector {
		return os.WriteFile(stem+".svg", []byte(svg), 0o644)
	}
	convert := exec.Command("rsvg-convert", "--output", stem+".png")
	convert.Stdin = strings.NewReader(svg)
	convert.Stderr = os.Stderr
	return convert.Run()
}
