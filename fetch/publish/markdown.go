package publish

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
)

func (d document) markdown() []byte {
	var b bytes.Buffer
	fmt.Fprintf(&b, "# %s\n", escape(d.Title))
	writeMarkdown(&b, d.Lead)
	for _, s := range d.Sections {
		fmt.Fprintf(&b, "\n## %s\n", s.Title)
		writeMarkdown(&b, s.Blocks)
	}
	return b.Bytes()
}

func writeMarkdown(b *bytes.Buffer, blocks []block) {
	for _, block := range blocks {
		b.WriteByte('\n')
		switch {
		case block.Code != "":
			// No line of it can start with a backtick: each starts with a name or a header.
			fmt.Fprintf(b, "```text\n%s\n```\n", block.Code)
		case block.Table != nil:
			head := block.Table.Head
			fmt.Fprintf(b, "| %s |\n|%s\n", strings.Join(head, " | "), strings.Repeat("---|", len(head)))
			for _, row := range block.Table.Rows {
				for _, cell := range row {
					fmt.Fprintf(b, "| %s ", cell.markdown(true))
				}
				b.WriteString("|\n")
			}
		case block.List != nil:
			for _, item := range block.List {
				fmt.Fprintf(b, "- %s\n", item.markdown(false))
			}
		default:
			fmt.Fprintln(b, blockStart.ReplaceAllString(block.Paragraph.markdown(false), `$1\$2`))
		}
	}
}

var (
	// markup matches what has a meaning anywhere in a line. Braces start
	// templates in the site generators that Markdown is often fed to.
	markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|~&#${}]")
	// blockStart matches what has a meaning at the start of one.
	blockStart = regexp.MustCompile(`^(\d*)([-+=.)])`)

	inLink = strings.NewReplacer("(", "%28", ")", "%29", "<", "%3C", ">", "%3E", `\`, "%5C", "`", "%60", " ", "%20")
)

func escape(s string) string { return markup.ReplaceAllString(s, `\$0`) }

func (l line) markdown(inTable bool) string {
	var b strings.Builder
	for _, s := range l {
		switch {
		case s.Code:
			text, fence := s.Text, "`"
			for strings.Contains(text, fence) {
				fence += "`"
			}
			if len(fence) > 1 {
				text = " " + text + " "
			}
			if inTable {
				text = strings.ReplaceAll(text, "|", `\|`)
			}
			b.WriteString(fence + text + fence)
		case s.URL != "":
			fmt.Fprintf(&b, "[%s](%s)", escape(s.Text), inLink.Replace(s.URL))
		default:
			b.WriteString(escape(s.Text))
		}
	}
	return strings.TrimSpace(b.String())
}
