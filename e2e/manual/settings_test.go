package manual

import (
	"path"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"conduit/store/config"
)

// settings adds the keys of a struct to those of its TOML table, and walks the
// tables within it.
func settings(into map[string][]string, table string, of reflect.Type) {
	for field := range of.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
		switch kind := field.Type.Kind(); {
		case field.Anonymous:
			settings(into, table, field.Type)
		case kind == reflect.Map:
			into["`["+key+"]`"] = nil
		case kind == reflect.Slice && field.Type.Elem().Kind() == reflect.Struct:
			settings(into, "`[["+key+"]]`", field.Type.Elem())
		case kind == reflect.Struct && field.Type.Field(0).Tag.Get("toml") != "":
			settings(into, "`["+key+"]`", field.Type)
		default:
			into[table] = append(into[table], key)
		}
	}
}

func TestManualEverySettingIsListedAndDescribedWhereItsRowLinks(t *testing.T) {
	tables := map[string][]string{}
	settings(tables, "none", reflect.TypeFor[config.Config]())
	page := Read(t, "docs/settings.md")
	for table, keys := range tables {
		row := regexp.MustCompile(`(?m)^\| ` + regexp.QuoteMeta(table) + `[^|]*\|(.*)\|(.*)\|$`).FindStringSubmatch(page.Prose)
		if row == nil {
			t.Errorf("docs/settings.md has no row for %s", table)
			continue
		}
		if listed := len(span.FindAllString(row[1], -1)); listed != len(keys) {
			t.Errorf("docs/settings.md lists %d settings of %s, which has %q", listed, table, keys)
		}
		described := page
		if name := link.FindStringSubmatch(row[2])[1]; name != "" {
			described = Read(t, path.Join("docs", name))
		}
		text := strings.Replace(described.Prose, row[0], "", 1) + "\n" + strings.Join(described.Blocks("toml"), "\n")
		for _, key := range keys {
			if !strings.Contains(row[1], "`"+key+"`") {
				t.Errorf("docs/settings.md lacks %s of %s", key, table)
			}
			if !strings.Contains(text, "`"+key+"`") && !strings.Contains(text, "\n"+key+" = ") {
				t.Errorf("%s does not describe %s of %s", described.Path, key, table)
			}
		}
	}
}
