package modelfetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"time"

	"cortex/internal/embed"
	"cortex/internal/safefile"
)

const (
	// stallTimeout ends a request that has delivered nothing for this long.
	stallTimeout = 60 * time.Second

	// maxAttempts bounds the requests for one file. Only one that made
	// progress is followed by another.
	maxAttempts = 5

	networkAdvice = "check the connection and try again, or set HF_ENDPOINT to a mirror"
)

var errChecksum = errors.New("what arrived does not have the pinned SHA-256 checksum, and was discarded: try again, or check HF_ENDPOINT and any proxy")

// A download fills path+".part", which takes the file's name once it is verified.
type download struct {
	file  embed.File
	url   *url.URL
	path  string
	meter *meter
	stall time.Duration
}

func (d download) run(ctx context.Context) error {
	partial := d.path + ".part"
	info, err := os.Stat(partial)
	resumed := err == nil && info.Size() > 0
	if err := d.fill(ctx, partial); err != nil {
		return err
	}
	sum, err := checksum(partial)
	if err != nil {
		return err
	}
	if sum == d.file.SHA256 {
		d.meter.finished += d.file.Size
		return safefile.Rename(partial, d.path)
	}
	if err := os.Remove(partial); err != nil {
		return err
	}
	if resumed { // The fault may lie in what an earlier run left.
		return d.run(ctx)
	}
	return errChecksum
}

// fill completes the partial file and puts it on disk.
func (d download) fill(ctx context.Context, partial string) error {
	out, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	defer out.Close()
	have, err := out.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	for attempt := 1; have < d.file.Size; attempt++ {
		before := have
		if have, err = d.request(ctx, out, have); err == nil {
			break
		}
		if have <= before || attempt == maxAttempts || ctx.Err() != nil {
			return err
		}
	}
	return out.Sync()
}

// request asks for the rest of the file and returns how much of it out then holds.
func (d download) request(parent context.Context, out *os.File, have int64) (int64, error) {
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	watchdog := time.AfterFunc(d.stall, func() { cancel(fmt.Errorf("nothing arrived for %v", d.stall)) })
	defer watchdog.Stop()
	failed := func(err error) error {
		if parent.Err() != nil {
			return parent.Err()
		}
		return fmt.Errorf("%w: %s", err, networkAdvice)
	}

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, d.url.String(), nil)
	if err != nil {
		return have, err
	}
	if have > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", have))
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return have, failed(err)
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusPartialContent:
	case http.StatusOK:
		have = 0
	default:
		return have, failed(fmt.Errorf("%s answered %d %s", d.url.Host, response.StatusCode, http.StatusText(response.StatusCode)))
	}

	// One byte too many is enough to fail the checksum.
	body, buffer := io.LimitReader(response.Body, d.file.Size-have+1), make([]byte, 256<<10)
	for {
		n, readErr := body.Read(buffer)
		watchdog.Reset(d.stall)
		if _, err := out.WriteAt(buffer[:n], have); err != nil {
			return have, err
		}
		have += int64(n)
		d.meter.show(have)
		if readErr == io.EOF {
			return have, nil
		} else if readErr != nil {
			return have, failed(readErr)
		}
	}
}
