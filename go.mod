module cortex

go 1.26
