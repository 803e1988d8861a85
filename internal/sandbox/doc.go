// Package sandbox lets a process give up the network, so that not even a fault
// in Cortex or in a library could send anything.
package sandbox
