package textfmt

import (
	"fmt"
	"strconv"
	"strings"
)

// FilesAndBytes is an amount such as "1,204 files, 38 MB".
func FilesAndBytes(files int, bytes int64) string {
	if files == 1 {
		return "1 file, " + ByteSize(bytes)
	}
	return Thousands(files) + " files, " + ByteSize(bytes)
}

// Thousands writes a count with commas.
func Thousands(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Thousands(n/1000), n%1000)
}

// ByteSize writes a size in decimal units.
func ByteSize(bytes int64) string {
	size := float64(bytes)
	units := []string{"B", "kB", "MB", "GB", "TB"}
	for size >= 999.5 && len(units) > 1 {
		size /= 1000
		units = units[1:]
	}
	if size < 10 {
		return strings.TrimSuffix(fmt.Sprintf("%.1f", size), ".0") + " " + units[0]
	}
	return fmt.Sprintf("%.0f %s", size, units[0])
}
