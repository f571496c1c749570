package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v2"

	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/text"
)

const (
	configVersion = 1
	configBytes   = 1 << 20
)

// A config is the user's file of standing flags.
type config struct {
	path   string         // "" if none is looked for
	values map[string]any // by flag; nil if there is no file
}

// defaultConfigPath is "" for an account without a home.
func defaultConfigPath() string {
	dir, err := os.UserConfigDir()
	if err != nil || !filepath.IsAbs(dir) {
		return ""
	}
	return filepath.Join(dir, "kidglove", "config.yaml")
}

// configure completes the command line: from the variables, and then from the config file.
func (s *settings) configure(cmd *cobra.Command) (err error) {
	if err := fillFlags(cmd.Flags(), environment); err != nil {
		return err
	}
	// These open no workspace of the user's, and a broken file must not break a shell's start.
	name := cmd.Name()
	completes := name == cobra.ShellCompRequestCmd || cmd.HasParent() && cmd.Parent().Name() == "completion"
	if name == "guest" || name == "help" || completes {
		return nil
	}
	s.config, err = loadConfig()
	if err == nil {
		err = s.config.fill(cmd.Root().PersistentFlags())
	}
	if err != nil {
		return fmt.Errorf("config file %s: %w", s.config.path, err)
	}
	return s.guardConfig()
}

func loadConfig() (c config, err error) {
	named := os.Getenv("KIDGLOVE_CONFIG")
	c.path = cmp.Or(expandHome(named), defaultConfigPath())
	if named == "off" || c.path == "" {
		return config{}, nil
	}
	if c.path, err = filepath.Abs(c.path); err != nil {
		return c, err
	}
	switch info, err := os.Stat(c.path); {
	case disk.Absent(err) && named == "":
		return c, nil
	case err != nil:
		return c, fmt.Errorf("%w; set KIDGLOVE_CONFIG to a file that you can read, or to off", errors.Unwrap(err))
	case !info.Mode().IsRegular() || info.Size() > configBytes:
		return c, errors.New("it must be a plain file of at most 1 MiB")
	}
	data, err := os.ReadFile(c.path)
	if err == nil {
		c.values, err = parseConfig(data)
	}
	return c, err
}

func parseConfig(data []byte) (map[string]any, error) {
	decoded, _, err := text.Decode(data, text.Hint{})
	if err != nil {
		return nil, err
	}
	values := map[string]any{}
	decoder := yaml.NewDecoder(strings.NewReader(decoded))
	decoder.SetStrict(true) // refuses a key that is given twice
	err = decoder.Decode(&values)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%w\nWrite each key once, as \"key: value\", and put 'single quotes' round globs and paths", err)
	}
	if err == nil && !errors.Is(decoder.Decode(new(any)), io.EOF) {
		return nil, errors.New("it has a second YAML document; remove the line with ---")
	}
	if version, ok := values["version"]; ok && version != configVersion {
		return nil, fmt.Errorf("version is %#v, and this kidglove reads version %d; "+
			"correct it, or update kidglove", version, configVersion)
	}
	delete(values, "version")
	return values, nil
}

// fill sets the flags that are not set yet, and adds to the front of those that may repeat.
func (c config) fill(flags *pflag.FlagSet) error {
	// An address in the file belongs to the model in the file. If a flag names another model, the address is
	// not used, or that provider's key would be sent to it.
	forAnotherModel := func(key string) bool {
		model := map[string]string{"base-url": "model", "embed-url": "embed-model"}[key]
		return c.values[model] != nil && flags.Changed(model) && flags.Lookup(model).Value.String() != c.values[model]
	}
	for _, key := range slices.Sorted(maps.Keys(c.values)) {
		f := flags.Lookup(key)
		if f == nil {
			return fmt.Errorf("there is no key %q; %s", key, suggestKey(flags, key))
		}
		if key == "workspace" || key == "sandbox" {
			return fmt.Errorf("%s belongs to one job; pass it as --%[1]s", key)
		}
		words, err := configWords(f, c.values[key])
		if err == nil && key == "limit" {
			_, err = parseLimits(words)
		}
		list, isList := f.Value.(pflag.SliceValue)
		switch {
		case err != nil:
		case f.Value.Type() == "stringArray":
			err = list.Replace(append(words, list.GetSlice()...))
		case f.Changed || forAnotherModel(key): // the flag or the variable stays
		case isList:
			err = list.Replace(words)
		default:
			err = f.Value.Set(words[0])
		}
		if err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
	}
	return nil
}

// configWords returns value as the flag takes it.
func configWords(f *pflag.Flag, value any) (words []string, _ error) {
	items := []any{value}
	wanted := "text"
	switch f.Value.Type() {
	case "bool":
		if on, ok := value.(bool); ok {
			return []string{strconv.FormatBool(on)}, nil
		}
		return nil, errors.New("it must be true or false")
	case "uint":
		if n, ok := value.(int); ok && n >= 0 {
			return []string{strconv.Itoa(n)}, nil
		}
		return nil, errors.New("it must be a whole number, 0 or more")
	case "stringArray", "stringSlice":
		wanted = "text or a list of texts"
		if list, ok := value.([]any); ok && len(list) > 0 {
			items = list
		}
	}
	for _, item := range items {
		word, _ := item.(string)
		// Only a port may be a number. Elsewhere YAML would turn a name such as 007 into another.
		if port, isNumber := item.(int); isNumber && f.Name == "publish" {
			word = strconv.Itoa(port)
		}
		// In double quotes, the \t of C:\tools is a tab.
		if word == "" || strings.ContainsFunc(word, unicode.IsControl) {
			return nil, fmt.Errorf("it must be %s, on one line and not empty; "+
				"'single quotes' keep a value as it is written", wanted)
		}
		words = append(words, word)
	}
	return words, nil
}

// suggestKey borrows the matching with which cobra suggests a command.
func suggestKey(flags *pflag.FlagSet, key string) string {
	keys := &cobra.Command{SuggestionsMinimumDistance: 2}
	flags.VisitAll(func(f *pflag.Flag) {
		keys.AddCommand(&cobra.Command{Use: f.Name, Run: func(*cobra.Command, []string) {}})
	})
	if near := keys.SuggestionsFor(key[:min(len(key), 64)]); len(near) > 0 {
		return "did you mean " + strings.Join(near, " or ") + "?"
	}
	return "the keys are the flags that all commands share"
}
