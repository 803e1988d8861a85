//go:build !amd64

package vector

import "runtime"

func eachKernel[T interface{ Run(string, func(T)) bool }](t T, fn func(T)) { t.Run(runtime.GOARCH, fn) }
