package page

import (
	"strings"
)

// pictures holds porcupine's page for each failure. The pages open with the
// same 30 KB of script, which is kept once.
type pictures struct {
	Opening string `json:"opening"`
	// Endings are keyed by the failure's anchor.
	Endings map[string]string `json:"endings"`
}

func drawPictures(failures []*failure) (pictures, error) {
	p := pictures{Endings: map[string]string{}}
	for _, f := range failures {
		if !f.HasOps() {
			continue
		}
		var page strings.Builder
		if err := f.Counterexample.WritePicture(&page); err != nil {
			return pictures{}, err
		}
		if len(p.Endings) == 0 {
			p.Opening = page.String()
		}
		p.Opening = sharedLines(p.Opening, page.String())
		p.Endings[f.Anchor] = page.String()
	}
	for anchor, page := range p.Endings {
		p.Endings[anchor] = strings.TrimPrefix(page, p.Opening)
	}
	return p, nil
}

// sharedLines returns the whole lines with which both texts start.
func sharedLines(a, b string) string {
	n := 0
	for line := range strings.Lines(a) {
		if !strings.HasPrefix(b[n:], line) {
			break
		}
		n += len(line)
	}
	return a[:n]
}
