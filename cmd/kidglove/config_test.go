package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

func configured(data string) (*settings, error) {
	s, flags := new(settings), new(pflag.FlagSet)
	s.declare(flags)
	values, err := parseConfig([]byte(data))
	if err != nil {
		return nil, err
	}
	return s, config{values: values}.fill(flags)
}

func TestConfigAsNotepadSavesIt(t *testing.T) {
	const file = "# 我的设置\r\nfont: C:\\new fonts\\宋体.ttf\r\ndeny:\r\n  - 工资,奖金\r\n"
	for name, e := range map[string]encoding.Encoding{
		"UTF-8": unicode.UTF8, "BOM": unicode.UTF8BOM, "GBK": simplifiedchinese.GBK,
		"UTF-16LE": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "UTF-16BE": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		data, _ := e.NewEncoder().String(file)
		s, err := configured(data)
		if err != nil || s.font != `C:\new fonts\宋体.ttf` || !slices.Equal(s.workspace.Deny, []string{"工资,奖金"}) {
			t.Errorf("%s: got %+v, %v", name, s, err)
		}
	}
}

func TestConfigTakesPortsAsNumbers(t *testing.T) {
	s, err := configured("publish: [3000, '8080']")
	if err != nil || !slices.Equal(s.publish, []string{"3000", "8080"}) {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestConfigFaults(t *testing.T) {
	for file, want := range map[string]string{
		"version: 2":                "reads version 1",
		"version: [1]":              "reads version 1",
		"deny: a\ndeny: b":          "already set",
		"deny: *.key":               "single quotes",
		"deny: [!a ]":               "not empty",
		"deny: 007":                 "single quotes",
		"deny:":                     "not empty",
		"allow-command: []":         "not empty",
		`font: "C:\tools"`:          "single quotes",
		"model: [a]":                "model: it must be text",
		"network: 1":                "true or false",
		"max-steps: -1":             "whole number",
		"limit: jobs=0":             "above 0",
		"workspace: .":              "one job",
		"json: true":                "all commands share",
		"models: local":             "did you mean model?",
		"read-only":                 "key: value",
		"deny: a\n---\nyes: true\n": "second YAML document",
	} {
		if _, err := configured(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}
