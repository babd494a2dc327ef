package venuefile

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// plainSpacing undoes what editors and web pages do to spacing. It also removes
// the line breaks that YAML counts and editors do not, so that lines agree.
var plainSpacing = strings.NewReplacer(
	"\r\r\n", "\n", "\r\n", "\n", "\r", "\n",
	"\ufeff", "", "\u200b", "",
	"\u00a0", " ", "\u202f", " ", "\u3000", " ",
	"\u0085", " ", "\u2028", " ", "\u2029", " ",
)

// decode returns a file's text as UTF-8 with plain line ends.
func decode(data []byte, found *report) (text string, ok bool) {
	if len(data) > maxFileSize {
		found.add(1, "the file is larger than %d MiB, far more than a venue needs; check that it is the right file", maxFileSize>>20)
		return "", false
	}
	if from := encodingOf(data); from != nil {
		// These decoders do not fail: what they cannot read becomes U+FFFD, which is refused below.
		data, _ = from.NewDecoder().Bytes(data)
	}
	if bytes.IndexByte(data, 0) >= 0 {
		found.add(1, "this is not a text file; save it as plain text, in UTF-8")
		return "", false
	}
	lines := strings.Split(plainSpacing.Replace(string(data)), "\n")
	for i, line := range lines {
		if strings.ContainsRune(line, utf8.RuneError) {
			found.add(i+1, "a character here is damaged or in an unknown encoding; check it, and save the file as UTF-8")
			return "", false
		}
		lines[i] = tidy(line)
	}
	return strings.Join(lines, "\n"), true
}

// tidy mends a line that says nothing but that the library would refuse: a code
// fence that was copied with the file, a version, or a tab that indents no key.
func tidy(line string) string {
	switch strings.TrimRight(line, " \t") {
	case "", "```", "```yaml", "```yml", "%YAML 1.2":
		return ""
	}
	if isComment(line) {
		return strings.ReplaceAll(line, "\t", " ")
	}
	return line
}

// encodingOf returns how to read data, or nil to read it as UTF-8.
func encodingOf(data []byte) encoding.Encoding {
	switch {
	case len(data) < 2:
		return nil
	// Without a byte-order mark, UTF-16 shows in the zero half of the first character.
	case data[0] == 0xff && data[1] == 0xfe, data[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case data[0] == 0xfe && data[1] == 0xff, data[0] == 0:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case looksWestern(data):
		return charmap.Windows1252
	}
	return nil
}

// looksWestern reports whether data's bytes beyond ASCII are the scattered
// accents of Windows-1252. Any bytes at all can be read that way, so it rules
// out what would come out garbled: text that is partly UTF-8, and the unbroken
// words of a Cyrillic or Japanese code page.
func looksWestern(data []byte) bool {
	const longestRun = 3
	run := 0
	for i, b := range data {
		if b < utf8.RuneSelf {
			run = 0
			continue
		}
		run++
		if _, size := utf8.DecodeRune(data[i:]); size > 1 || run > longestRun {
			return false
		}
	}
	return true
}
