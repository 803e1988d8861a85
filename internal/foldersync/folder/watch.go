package folder

import (
	"context"
	"time"

	"github.com/fsnotify/fsnotify"
)

// settle gathers the events of one burst of files.
const settle = 200 * time.Millisecond

// Watch sends on changed, without waiting, soon after something happens in
// the folder. It returns when ctx ends, or at once if the system has no watcher
// to give. Many drives send no events, so callers poll as well.
func (f Folder) Watch(ctx context.Context, changed chan<- struct{}) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return
	}
	defer watcher.Close()
	// The first signal covers what happened before the watcher started.
	settled := time.After(0)
	for {
		select {
		case <-ctx.Done():
			return
		case <-watcher.Errors: // events were lost, and the poll makes up for them
		case <-watcher.Events:
			if settled == nil {
				settled = time.After(settle)
			}
		case <-settled:
			settled = nil
			dirs, _ := f.deviceDirs()
			for _, dir := range append(dirs, devicesName, ".") {
				_ = watcher.Add(f.path(dir)) // tried again after the next event
			}
			select {
			case changed <- struct{}{}:
			default:
			}
		}
	}
}
