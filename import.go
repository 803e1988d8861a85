package cortex

import (
	"context"
	"errors"
	"io"

	"cortex/internal/importer"
)

// A batch is committed at whichever limit comes first. That bounds an import's
// memory, what a kill undoes, and how long other writers wait.
const (
	importBatch      = 1000
	importBatchBytes = 1 << 20
)

// ImportOptions configure [Archive.ImportFiles] and [Archive.ImportJSON].
type ImportOptions struct {
	// DryRun counts what would be added and changes nothing.
	DryRun bool
	// SkipDefaults leaves out a backup's default privacy levels, for a caller
	// who may add memories but not decide where later ones go.
	SkipDefaults bool
	// Progress, if set, is called after each batch with the file being read,
	// the share of it that is done (0 if unknown) and the counts so far.
	Progress func(file string, done float64, counts Restored)
}

// An ImportReport says what became of everything that an import read.
type ImportReport struct {
	Restored
	People  int  `json:"people"`  // added
	Beliefs int  `json:"beliefs"` // added
	Masked  int  `json:"credentials_masked"`
	DryRun  bool `json:"dry_run,omitempty"`
	importer.Report
}

// ImportFiles adds what other programs have saved: chat exports, notes, other
// memory stores and backups, as files, zip files or folders. It tells the
// formats by their content. Importing a file again adds only what is missing,
// so an interrupted import resumes, and nothing forgotten comes back.
//
// If a path cannot be read, the others still are, and the error matches
// [ErrInvalid]. The report is valid even with an error.
func (a *Archive) ImportFiles(ctx context.Context, paths []string, options ImportOptions) (ImportReport, error) {
	return a.runImport(ctx, options, func(im *importer.Importer) (failures error) {
		for _, path := range paths {
			err := im.Path(path)
			if err != nil && !errors.Is(err, ErrInvalid) {
				return err
			}
			failures = errors.Join(failures, err)
		}
		return failures
	})
}

// ImportJSON is [Archive.ImportFiles] for a stream in any of the JSON formats.
func (a *Archive) ImportJSON(ctx context.Context, r io.Reader, options ImportOptions) (ImportReport, error) {
	return a.runImport(ctx, options, func(im *importer.Importer) error { return im.Stream("input", r) })
}

func (a *Archive) runImport(ctx context.Context, options ImportOptions, read func(*importer.Importer) error) (ImportReport, error) {
	if a.confined != "" {
		return ImportReport{}, a.outside()
	}
	sink := &importSink{ctx: ctx, archive: a, ImportOptions: options, previewed: make(map[[16]byte]bool)}
	sink.source = importer.New(ctx, sink)
	err := read(sink.source)
	if err == nil || errors.Is(err, ErrInvalid) {
		err = errors.Join(err, sink.flush())
	}
	sink.report.Report, sink.report.DryRun = sink.source.Report, options.DryRun
	return sink.report, err
}

// An importSink saves what an importer reads.
type importSink struct {
	ImportOptions
	ctx     context.Context
	archive *Archive
	source  *importer.Importer
	report  ImportReport

	batch      []Draft
	batchBytes int
	previewed  map[[16]byte]bool // in a dry run, hashes of the ids that would be added
	known      map[string]bool   // in a dry run, the people and beliefs
}

func (s *importSink) Memory(r importer.Record) error {
	d := Draft{
		ID: r.ID, Origin: r.Origin, Text: r.Text, Time: r.Time, Speaker: r.Speaker, Conversation: r.Conversation,
		Channel: r.Channel, Namespace: r.Namespace, Person: r.Person, Tags: r.Tags, Salience: new(r.Salience),
		Privacy: r.Privacy, Scope: r.Scope, Tier: r.Tier, Kind: r.Kind, Claim: r.Claim,
	}
	if err := d.Check(); err != nil {
		return err
	}
	s.batch, s.batchBytes = append(s.batch, d), s.batchBytes+len(d.Text)
	if len(s.batch) < importBatch && s.batchBytes < importBatchBytes {
		return nil
	}
	return s.flush()
}

func (s *importSink) flush() error {
	if len(s.batch) == 0 {
		return nil
	}
	save := s.archive.IngestBatch
	if s.DryRun {
		save = s.preview
	}
	receipts, err := save(s.ctx, s.batch)
	if err != nil {
		return err
	}
	for _, r := range receipts {
		s.count(r)
	}
	clear(s.batch)
	s.batch, s.batchBytes = s.batch[:0], 0
	if s.Progress != nil {
		file, done := s.source.Position()
		s.Progress(file, done, s.report.Restored)
	}
	return nil
}

func (s *importSink) count(r Receipt) {
	switch r.Status {
	case Stored:
		s.report.Added++
		s.report.Masked += r.Masked
	case Duplicate:
		s.report.Present++
	case Forgotten:
		s.report.Forgotten++
	}
}

func (s *importSink) Backup(r io.Reader) error {
	if err := s.flush(); err != nil {
		return err
	}
	if s.DryRun {
		return s.previewBackup(r)
	}
	restored, err := s.archive.restore(s.ctx, r, s.SkipDefaults)
	s.report.Added += restored.Added
	s.report.Updated += restored.Updated
	s.report.Present += restored.Present
	s.report.Forgotten += restored.Forgotten
	return err
}
