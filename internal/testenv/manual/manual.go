// Package manual reads the project's Markdown pages, for the tests that hold them to their word.
package manual

import (
	"os"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// Page is what tests want of a page.
type Page struct {
	// Links are the destinations of its links, and Anchors the ids of its headings.
	Links, Anchors []string
	Blocks         []Block
}

// Block is a fenced block of code.
type Block struct{ Heading, Language, Code string }

// Read parses a page.
func Read(path string) (*Page, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithParserOptions(parser.WithAutoHeadingID()))
	page, heading := new(Page), ""
	return page, ast.Walk(markdown.Parser().Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Heading:
			id, _ := node.AttributeString("id")
			heading, page.Anchors = string(node.Lines().Value(source)), append(page.Anchors, string(id.([]byte)))
		case *ast.Link:
			page.Links = append(page.Links, string(node.Destination))
		case *ast.FencedCodeBlock:
			page.Blocks = append(page.Blocks, Block{heading, string(node.Language(source)), string(node.Lines().Value(source))})
		}
		return ast.WalkContinue, nil
	})
}

// Code returns the blocks of one language under a heading.
func (p *Page) Code(heading, language string) (blocks []string) {
	for _, block := range p.Blocks {
		if block.Heading == heading && block.Language == language {
			blocks = append(blocks, block.Code)
		}
	}
	return blocks
}
