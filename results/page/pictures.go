package page

import "strings"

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
		cut := max(0, strings.Index(page.String(), "\n      const data = "))
		p.Opening, p.Endings[f.Anchor] = page.String()[:cut], page.String()[cut:]
	}
	return p, nil
}
